import { sha256 } from "../../digest.ts";
import type { TeamState } from "../state.ts";
import { Subject } from "../subjects.ts";
import { type Check, type CheckRun, hasPassed } from "./run.ts";

/** How many passes in a row prove a check that has also failed on the same tree. */
export const STEADY_PASSES = 3;

/** Names a check together with all that its result should depend on. */
export function checkKeyOf({ command, script }: Check, ...terms: unknown[]): string {
  return sha256(JSON.stringify([command, script, terms]));
}

/** The runs under a `gateKey` or a `checkKey`, oldest first. */
export function runsUnder(state: TeamState, key: string): CheckRun[] {
  return state.past(Subject.runs(key)).flatMap(({ event }) => (event.type === "run.recorded" ? event : []));
}

/** Every run of this one's command on its tree. */
export function runsLike(state: TeamState, { gateKey, checkKey }: CheckRun): CheckRun[] {
  return runsUnder(state, gateKey ?? checkKey ?? "");
}

/** The shell found no such program, which says nothing of the code. */
const NOT_FOUND = 127;

export function isFlaky(runs: readonly Pick<CheckRun, "exit" | "flaw">[]): boolean {
  return runs.some(hasPassed) && runs.some((run) => !hasPassed(run) && run.exit !== NOT_FOUND);
}

/** Whether the last of these runs is a pass that can be trusted. */
export function isSteadyPass(runs: readonly CheckRun[]): boolean {
  const last = runs.at(-1);
  return last !== undefined && hasPassed(last) && !isFlaky(runs.slice(-STEADY_PASSES));
}
