import { acceptanceReasons } from "../briefs/acceptance.ts";
import { redBaseReasons } from "../gates/base.ts";
import { waitingGateReasons } from "../gates/setup.ts";
import { USER } from "../person/state.ts";
import { alertReasons, ciReasons } from "../remote/reasons.ts";
import type { Turn } from "../turn.ts";
import { disputeReasons, questionReasons, redLineReasons } from "./person-reasons.ts";
import { criteriaReasons, gateReasons, refactorReasons, staleGateReasons, testReasons } from "./proof-reasons.ts";
import type { LoopFacts, Reason } from "./reason.ts";
import { baseReasons, overrideReasons, taskReasons } from "./work-reasons.ts";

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
  gateReasons,
  waitingGateReasons,
  redBaseReasons,
  taskReasons,
  staleGateReasons,
  criteriaReasons,
  refactorReasons,
  acceptanceReasons,
  testReasons,
  alertReasons,
  ciReasons,
];

export function judge(turn: Turn, facts: LoopFacts): LoopVerdict {
  const reasons = SOURCES.flatMap((source) => source(turn, facts));
  if (reasons.length === 0) return { verdict: "STOP", reasons };
  return { verdict: reasons.every(({ lane }) => lane === USER) ? "WAIT" : "CONTINUE", reasons };
}
