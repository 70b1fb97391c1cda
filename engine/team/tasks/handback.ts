import type { TeamEvent } from "../events.ts";
import { decideTell } from "../messages/inbox.ts";
import { managerOf } from "../roster/names.ts";
import type { Turn } from "../turn.ts";
import { decideStatus } from "./change.ts";

export interface Handback {
  reason: string;
  options: string[];
  recommend: string;
}

/** Blocks the task with what must be decided, and tells those who decide it. */
export function decideHandback(turn: Turn, id: string, { reason, options, recommend }: Handback): TeamEvent[] {
  const note = [
    reason,
    ...options.map((option, at) => `Option ${at + 1}: ${option}`),
    `Recommended: ${recommend}`,
  ].join("\n");
  return [
    ...decideStatus(turn, id, "blocked", note),
    ...decideTell(turn, ["ceo", managerOf(turn.state.roster, turn.by)], `${id} is handed back. ${note}`),
  ];
}
