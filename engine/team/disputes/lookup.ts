import { formatId } from "../ids.ts";
import { evolve } from "../slice.ts";
import type { TeamState } from "../state.ts";
import { type Dispute, disputes, type Ruling } from "./state.ts";

export type AnyDispute = Dispute | (Omit<Dispute, "status"> & { status: "resolved"; ruling: Ruling });

/** Replays one dispute's own events, so it works for a resolved one too. */
export function replayDispute(state: TeamState, id: string): AnyDispute | undefined {
  const open = disputes.initial();
  for (const recorded of state.past(id)) {
    const { event } = recorded;
    const dispute = open[id];
    if (dispute && event.type === "dispute.resolved") {
      const { type: _, ...ruling } = event;
      return { ...dispute, status: "resolved", ruling };
    }
    evolve(disputes.on, open, event, recorded);
  }
  return open[id];
}

/** Every dispute that the team has had, the latest first. */
export function allDisputes(state: TeamState): AnyDispute[] {
  const last = state.ids.D ?? 0;
  return Array.from({ length: last }, (_, back) => replayDispute(state, formatId("D", last - back)) ?? []).flat();
}
