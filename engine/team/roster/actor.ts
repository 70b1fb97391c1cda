import { badInput, refusal } from "../../failure.ts";
import { findInstance } from "./names.ts";
import type { Roster } from "./state.ts";

/**
 * Who acts. `callers` has the instance of each that may be calling, or `undefined` for one that is no lane and may take
 * any name. `named` are the names that the command gives, and `holder` holds the worktree that it is given in.
 */
export function actorAmong(
  roster: Roster,
  callers: readonly (string | undefined)[],
  named: readonly (string | undefined)[],
  holder: () => string | undefined,
): string {
  const names = named.flatMap((name) => name ?? []);
  const lanes = callers.flatMap((lane) => (lane === undefined ? [] : findInstance(roster, lane)));
  const [self] = lanes;
  if (self === undefined || (names[0] && lanes.length < callers.length))
    return findInstance(roster, names[0] ?? holder() ?? "ceo");
  const instances = names.map((name) => findInstance(roster, name));
  const other = instances.find((name) => !lanes.includes(name));
  if (other !== undefined)
    throw refusal(
      "not-you",
      `You are ${lanes.join(" or ")}, so you cannot act as ${other}.`,
      `Run it as ${self}, or leave it to ${other}.`,
    );
  const actor = instances[0] ?? (new Set(callers).size === 1 ? self : lanes.find((lane) => lane === holder()));
  if (actor) return actor;
  throw badInput(
    "Another conversation gives this very command just now.",
    "Give it again, with --by and your instance.",
  );
}
