import { checksOn, hasOpenTasks, type Scope } from "../briefs/scope.ts";
import type { Criterion } from "../criteria/state.ts";
import type { LoopFacts } from "../loop/reason.ts";
import type { Test } from "../tests/state.ts";
import { standingOf } from "./run.ts";

/**
 * The criteria and tests that the engine can run, and that have no result for this code. One that has never run is
 * `early` while tasks are open, since its failure would only say that they are.
 */
export function checksDue(
  scope: Scope,
  { fingerprint, holds }: Pick<LoopFacts, "fingerprint" | "holds">,
): { due: (Criterion | Test)[]; early: string[] } {
  const { criteria, tests } = checksOn(scope, holds);
  const all = [...criteria.filter(({ check, evidence }) => check ?? evidence), ...tests].filter(
    ({ proof, hollow }) => !hollow && ["stale", "unproved"].includes(standingOf(proof, fingerprint)),
  );
  const early = hasOpenTasks(scope) ? all.filter(({ proof }) => !proof) : [];
  return { due: all.filter((check) => !early.includes(check)), early: early.map(({ id }) => id) };
}
