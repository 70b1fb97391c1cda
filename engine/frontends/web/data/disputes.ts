import { decisionsOf } from "../../../team/disputes/decisions.ts";
import { replayDispute } from "../../../team/disputes/lookup.ts";
import { movesOn, tribunalOf } from "../../../team/disputes/tribunal.ts";
import type { TeamState } from "../../../team/state.ts";
import type { LiveTeam } from "../live.ts";
import { pageOf, type Query } from "./paging.ts";

/** What each side said, and why it was escalated, in the order that it happened. It stays after the ruling. */
function caseOf(state: TeamState, id: string) {
  const [opener = ""] = replayDispute(state, id)?.parties ?? [];
  return state.past(id).flatMap(({ event, by }) => {
    if (event.type === "dispute.opened") return { by: opener, did: "opened it", text: event.grounds };
    if (event.type === "dispute.argued") return { by, did: "argued", text: event.text };
    if (event.type === "dispute.proposed") return { by, did: "proposed", text: event.text };
    return event.type === "dispute.escalated" ? { by, did: "escalated it", text: event.reason ?? "" } : [];
  });
}

export function disputes({ session: { state } }: LiveTeam, query: Query) {
  return {
    open: pageOf(Object.values(state.disputes), { page: query.open }, (dispute) => ({
      ...dispute,
      said: caseOf(state, dispute.id),
      tribunal: dispute.status === "escalated" ? tribunalOf(state, dispute) : [],
      next: movesOn(state, dispute)[0].command,
    })),
    decisions: pageOf(decisionsOf(state).reverse(), query, (decision) => ({
      ...decision,
      said: decision.kind === "ruling" ? caseOf(state, decision.id) : [],
    })),
  };
}
