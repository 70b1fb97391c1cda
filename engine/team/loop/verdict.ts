import { acceptanceReasons } from "../briefs/acceptance.ts";
import { isOn, namedBase } from "../briefs/scope.ts";
import { redBaseReasons } from "../gates/base.ts";
import { waitingGateReasons } from "../gates/setup.ts";
import { USER } from "../person/state.ts";
import { alertReasons, ciReasons } from "../remote/reasons.ts";
import type { Turn } from "../turn.ts";
import { disputeReasons, questionReasons, redLineReasons } from "./person-reasons.ts";
import { criteriaReasons, gateReasons, refactorReasons, staleGateReasons } from "./proof-reasons.ts";
import type { LoopFacts, Reason } from "./reason.ts";
import { testReasons } from "./test-reasons.ts";
import { baseReasons, branchReasons, overrideReasons, taskReasons, workflowReasons } from "./work-reasons.ts";

export interface LoopVerdict {
  verdict: "STOP" | "CONTINUE" | "WAIT";
  reasons: Reason[];
}

export function ledgerReasons(problems: readonly string[]): Reason[] {
  return problems.map((message) => ({
    code: "ledger-broken",
    subject: "ledger",
    message,
    fix: "teamwork ledger restore",
    lane: "ceo",
  }));
}

/** In the order that a team should see to them. */
const SOURCES: ((turn: Turn, facts: LoopFacts) => Reason[])[] = [
  (_, facts) => ledgerReasons(facts.ledgerProblems),
  redLineReasons,
  questionReasons,
  disputeReasons,
  overrideReasons,
  baseReasons,
  branchReasons,
  gateReasons,
  waitingGateReasons,
  redBaseReasons,
  taskReasons,
  workflowReasons,
  staleGateReasons,
  criteriaReasons,
  refactorReasons,
  acceptanceReasons,
  testReasons,
  alertReasons,
  ciReasons,
];

/** A reason falls to the first instance that can clear it. That should not be one that is at work on another branch. */
function freeLanesFirst(turn: Turn): Turn {
  const { state } = turn;
  if (state.briefBranches.length === 0) return turn;
  const isAway = ({ name }: { name: string }): number =>
    [state.lanes.running[name] ?? []].flat().filter((run) => !isOn(turn, run)).length;
  const roster = { ...state.roster, instances: state.roster.instances.toSorted((a, b) => isAway(a) - isAway(b)) };
  return { ...turn, state: Object.create(state, { roster: { value: roster } }) };
}

/** Of `turn.base`, and of whatever holds up the whole team. */
export function judge(given: Turn, facts: LoopFacts): LoopVerdict {
  const turn = freeLanesFirst(given);
  const base = namedBase(turn);
  const all = SOURCES.flatMap((source) => source(turn, facts));
  // Nothing else can be seen to on a branch that is not there.
  const gone = all.filter(({ code }) => code === "branch-gone");
  const reasons = gone.length > 0 ? gone : all;
  return verdictOn(base === undefined ? reasons : reasons.map((reason) => ({ ...reason, base })));
}

/** Of several bases together. A reason that they share is given once. */
export function judgeAll(verdicts: readonly LoopVerdict[]): LoopVerdict {
  if (verdicts[0] && verdicts.length === 1) return verdicts[0];
  const distinct = new Map<string, Reason>();
  for (const reason of verdicts.flatMap(({ reasons }) => reasons)) {
    const key = `${reason.message}\0${reason.fix}`;
    distinct.set(key, distinct.has(key) ? { ...reason, base: undefined } : reason);
  }
  return verdictOn([...distinct.values()]);
}

function verdictOn(reasons: Reason[]): LoopVerdict {
  if (reasons.length === 0) return { verdict: "STOP", reasons };
  return { verdict: reasons.every(({ lane }) => lane === USER) ? "WAIT" : "CONTINUE", reasons };
}
