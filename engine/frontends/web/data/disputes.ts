import { decisionsOf } from "../../../team/disputes/decisions.ts";
import { movesOn, tribunalOf } from "../../../team/disputes/tribunal.ts";
import type { LiveTeam } from "../live.ts";
import { pageOf, type Query } from "./paging.ts";

export function disputes({ session: { state } }: LiveTeam, query: Query) {
  return {
    open: pageOf(Object.values(state.disputes), { page: query.open }, (dispute) => ({
      ...dispute,
      tribunal: dispute.status === "escalated" ? tribunalOf(state, dispute) : [],
      next: movesOn(state, dispute)[0].command,
    })),
    decisions: pageOf(decisionsOf(state).reverse(), query, (decision) => decision),
  };
}
