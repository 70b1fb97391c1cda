import { short } from "../../text.ts";
import { type Checks, isCarried, type Scope } from "../briefs/scope.ts";
import type { TestCounts } from "../checks/counts.ts";
import { type CheckRun, countsText, type Proof, type Script } from "../checks/run.ts";
import type { TeamState } from "../state.ts";
import { briefOfTest } from "../tests/state.ts";

/** What the engine last saw of one criterion or test. */
export interface ProofFacts {
  id: string;
  /** A criterion's words, or a test's layer. */
  text: string;
  /** As a person reads it: "failed at 1a2b3c4d, passes at 5e6f7a8b". */
  summary: string;
  failedAt?: string;
  passesAt?: string;
  by?: string;
  /** It is of other work, and is run here as a regression check. */
  regression?: boolean;
  runs: { run: string; command: string; tests?: TestCounts }[];
  /** The file that its check brings, which the project does not have. */
  script?: Script;
}

function recordOf(state: TeamState, id: string): CheckRun[] {
  return state.past(id).flatMap(({ event }) => (event.type === "run.recorded" ? event : []));
}

function factsOf(state: TeamState, proof: Proof | undefined, before: string[]): Omit<ProofFacts, "id" | "text"> {
  if (!proof?.commit) return { summary: "has not been run", runs: [] };
  const runs = proof.runs
    .flatMap((id) => recordOf(state, id))
    .map(({ run, command, tests }) => ({ run, command, tests }));
  const counted = runs.flatMap(({ tests }) => (tests ? countsText(tests) : []));
  const now = `${proof.passed ? "passes" : "fails"} at ${short(proof.commit)}`;
  const summary = `${[...before, now].join(", ")}; ${counted.join(" and ") || "tests not counted"}`;
  return { summary, passesAt: proof.passed ? proof.commit : undefined, by: proof.by, runs };
}

export function proofFacts(scope: Scope, checks: Checks): ProofFacts[] {
  const { state } = scope;
  const criteria = checks.criteria.map(({ id, text, proof, answer, holds, script }): ProofFacts => {
    if (answer) {
      const summary = `you ${answer.passed ? "confirmed" : "rejected"} it${answer.relayed ? ", as the CEO relayed it" : ""}`;
      return { id, text, summary, runs: [] };
    }
    const { failed, commit = "" } = proof?.atStart ?? {};
    const before = commit
      ? [`${failed ? "failed" : "passed already"} at ${short(commit)}`]
      : holds
        ? ["meant to hold throughout"]
        : [];
    return { id, text, script, failedAt: failed ? commit : undefined, ...factsOf(state, proof, before) };
  });
  const tests = checks.tests.map(({ id, layer, brief, from, proof, script }) => {
    const text = brief ? `acceptance of brief ${brief}` : `${layer}${from ? `, the check of ${from}` : ""}`;
    return { id, text, script, ...factsOf(state, proof, []) };
  });
  const briefs = [...checks.criteria.map(({ brief }) => brief), ...checks.tests.map(briefOfTest)];
  return [...criteria, ...tests].map((each, at) => ({
    ...each,
    regression: isCarried(scope, briefs[at]) || undefined,
  }));
}
