import type { Merge } from "../briefs/closing.ts";
import { USER } from "../person/state.ts";

const CODES = {
  /** It only repeats another, or the supervisor clears it by dispatching or landing. */
  automatic: [
    "task-open",
    "task-in-review",
    "task-approved",
    "task-disputed",
    "task-stopped",
    "waits-for-dependency",
    "paths-overlap",
    "workflow-waits",
    "ledger-broken",
  ],
  /** It cannot be cleared while open tasks will still change the code. */
  proof: [
    "criterion-unproved",
    "criterion-failed",
    "criterion-manual",
    "criterion-passed-before",
    "no-failing-criterion",
    "brief-unaccepted",
    "test-unproved",
    "test-failed",
    "layer-missing",
    "role-untested",
  ],
  /** It holds up work, needs no look at git, and is seen to while other lanes run. */
  urgent: ["task-blocked", "dropped-dependency", "dispute-open", "red-line", "bar-lowered"],
  other: [
    "criterion-stale",
    "test-stale",
    "scan-stale",
    "gate-stale",
    "branch-behind",
    "no-criteria",
    "no-gate",
    "gate-waits",
    "check-hollow",
    "gate-failed",
    "question-open",
    "override",
    "landing-missing",
    "branch-left",
    "branch-gone",
    "alert-open",
    "ci-unread",
    "ci-red",
  ],
} as const;

export type ReasonCode = (typeof CODES)[keyof typeof CODES][number];

export function isOfKind({ code }: Pick<Reason, "code">, ...kinds: (keyof typeof CODES)[]): boolean {
  return kinds.some((kind) => CODES[kind].some((each) => each === code));
}

export const VERIFY = "teamwork verify";
export const READ_CI = "teamwork ci --wait";

/** Clearing it takes no judgement, so a supervisor does that itself, and starts no agent. */
export function isForEngine({ fix, lane }: Reason): boolean {
  return (fix === VERIFY || fix === READ_CI) && lane !== USER;
}

/** One thing that holds off STOP. */
export interface Reason {
  code: ReasonCode;
  subject: string;
  message: string;
  /** The command that clears it. A part in angle brackets is for the reader to fill in. */
  fix: string;
  /** The instance that can clear it, or `user` where it waits on the person. */
  lane: string;
  /** The brief's own branch that it is about. */
  base?: string;
}

/** What `loop` must learn from git and the ledger file before the rules can judge. */
export interface LoopFacts {
  /** Of the base's tree, leaving out generated files; none where the base has no commit. */
  fingerprint?: string;
  commit?: string;
  tree?: string;
  missingLandings: { task: string; commit: string }[];
  /** The tasks that have a branch. */
  branches: string[];
  ledgerProblems: string[];
  /** The briefs of other bases, and the closed ones, whose work it holds. */
  holds?: number[];
  /** For a brief's own branch: the tip of the branch that it was cut from, where it lacks that. */
  behind?: string;
  merge?: Merge;
}
