export type Purpose =
  | "setup"
  | "gate"
  | "selfcheck"
  | "verify"
  | "repro"
  | "review"
  | "criterion"
  | "test"
  | "workflow"
  | "schedule"
  | "scan";

export interface Artifact {
  /** Relative to the checkout that held it, or its bare name where it lay outside. */
  path: string;
  sha256: string;
  bytes: number;
  /** The engine's copy, relative to the team tree. */
  keptAt: string;
}

/** What is recorded with a run, and has no effect on whether it passed. */
export interface Attachments {
  /** The result that the caller typed. Only the exit code counts. */
  claimed?: string;
  artifacts?: Artifact[];
  baseline?: string;
  replay?: string;
}

export interface CheckRun extends Attachments {
  run: string;
  purpose: Purpose;
  command: string;
  task?: string;
  criterion?: string;
  test?: string;
  gate?: string;
  /** Set where it is a workflow's action or guard, so that one record holds both the run and the step's outcome. */
  step?: { runId: string; move: number; slot: string };
  /** Names a gate's tree, command and set-up together: a pass under the same key need not be repeated. */
  gateKey?: string;
  /** The gate left files behind, which a later gate may need. */
  produced?: boolean;
  commit?: string;
  tree?: string;
  exit: number;
  timedOut?: boolean;
  ms: number;
  /** SHA-256 of all the output. */
  digest: string;
  /** The end of the output of a failed run. */
  tail?: string;
}

export type RunEvent = { type: "run.recorded" } & CheckRun;

/** What the engine last saw of a criterion or a test on the base. */
export interface Proof {
  passed: boolean;
  /** Of the base's tree, leaving out generated files. */
  fingerprint: string;
  commit: string;
  runs: string[];
  by: string;
}

export type ProofStanding = "unproved" | "stale" | "failed" | "passed";

export function standingOf(proof: Proof | undefined, fingerprint: string | undefined): ProofStanding {
  if (proof === undefined) return "unproved";
  if (proof.fingerprint !== fingerprint) return "stale";
  return proof.passed ? "passed" : "failed";
}

export function outcomeOf(run: CheckRun): string {
  if (run.timedOut) return "timed out";
  return run.exit === 0 ? "passed" : `failed with exit ${run.exit}`;
}
