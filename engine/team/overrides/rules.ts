import { cannotAnswer, nothingToDo } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import { requireRight, type Turn } from "../turn.ts";

/** Clears the overrides with this id or subject, or all of them. */
export function decideClear(turn: Turn, which?: string, reason?: string): TeamEvent[] {
  requireRight(turn, "direct", "clear an override");
  const chosen = Object.values(turn.state.overrides).filter(({ id, subject }) =>
    [undefined, id, subject].includes(which),
  );
  if (chosen.length > 0) return chosen.map(({ id }) => ({ type: "override.cleared", override: id, reason }));
  if (which === undefined) throw nothingToDo("no-override", "No override is in force.", "Run `teamwork loop`.");
  throw cannotAnswer("unknown-override", `No override is in force for ${which}.`, "Run `teamwork override list`.");
}
