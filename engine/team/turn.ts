import { type Failure, refusal } from "../failure.ts";
import type { TeamEvent } from "./events.ts";
import { nextId } from "./ids.ts";
import { hasRight, type Right, rolesWith } from "./roster/roles.ts";
import type { Settings } from "./settings.ts";
import type { TeamState } from "./state.ts";

/** All that a rule may look at. Rules return events or throw a `Failure`, and touch nothing else. */
export interface Turn {
  state: TeamState;
  settings: Settings;
  /** The branch that the work in question lands on. */
  base: string;
  /** The instance that acts. */
  by: string;
  now: number;
  /** The reason given with `--force`. */
  force?: string;
}

/** The author of records that no instance asked for. */
export const ENGINE = "engine";

export type Decide = (turn: Turn) => TeamEvent[];

/** From a rule that gives out an id. */
export interface Created {
  id: string;
  events: TeamEvent[];
}

/** For rules that `--force` may override: throws the first objection, or records that all were overridden. */
export function overrule(turn: Turn, subject: string, ...objections: (Failure | false | undefined)[]): TeamEvent[] {
  const raised = objections.filter((objection) => !!objection);
  if (raised[0] === undefined) return [];
  if (turn.force === undefined) throw raised[0];
  return [
    {
      type: "override.recorded",
      override: nextId(turn.state.ids, "O"),
      ...(subject.startsWith("T-") && { task: subject }),
      subject,
      rules: raised.map((objection) => objection.code),
      refused: raised.map((objection) => objection.message).join(" "),
      reason: turn.force,
    },
  ];
}

/** The objection to `turn.by` doing something that takes a right, if there is one. */
export function lacksRight(turn: Turn, right: Right, doing: string): Failure | undefined {
  if (hasRight(turn.by, right)) return undefined;
  const roles = rolesWith(right);
  return refusal(
    "not-permitted",
    `${turn.by} may not ${doing}: that is for ${roles.join(", ")}.`,
    `Ask ${roles[0]} to run it; \`teamwork roster list\` shows who is on the team.`,
  );
}

export function requireRight(turn: Turn, right: Right, doing: string): void {
  const objection = lacksRight(turn, right, doing);
  if (objection) throw objection;
}
