import { count } from "../../text.ts";
import type { BriefEnd } from "../briefs/state.ts";
import type { TestCounts } from "./counts.ts";

/** `start` is a check on the commit where its brief began, and `bar` one on a task's code with other tests than its own. */
type Purpose =
  | "start"
  | "bar"
  | "rehearsal"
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
  /** The result that the caller typed. It decides nothing. */
  claimed?: string;
  artifacts?: Artifact[];
  baseline?: string;
  replay?: string;
}

/** A file that a check brings with it. The ledger keeps it, and it is put in the checkout for each run. */
export interface Script {
  path: string;
  contents: string;
}

export interface Check {
  command: string;
  script?: Script;
}

const FLAWS = {
  "no-tests": "failed by running no test",
  "failed-tests": "failed its tests, and hid that behind exit 0",
  "changed-files": "failed by changing tracked files",
};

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
  /** The same for any other check. Runs under one key should agree. */
  checkKey?: string;
  /** Under its key, a run has failed and a run has passed. */
  flaky?: boolean;
  /** Its checkout was set up from nothing for this tree, and no other run could have answered for it. */
  isolated?: boolean;
  boxed?: boolean;
  /** For a gate: names the PATH that it found its tools on. */
  tools?: string;
  /** It opened a port on the machine's own network. */
  listened?: boolean;
  /** The gate left files behind, which a later gate may need. */
  produced?: boolean;
  commit?: string;
  tree?: string;
  exit: number;
  timedOut?: boolean;
  tests?: TestCounts;
  /** Why it is no pass, although it exited 0. */
  flaw?: keyof typeof FLAWS;
  ms: number;
  /** SHA-256 of all the output. */
  digest: string;
  /** The end of the output of a failed run. */
  tail?: string;
}

export type RunEvent = { type: "run.recorded" } & CheckRun;

/** A check was answered by a run of the same command on the same tree. */
export type ReuseEvent = { type: "run.reused" } & Pick<
  CheckRun,
  "run" | "purpose" | "task" | "criterion" | "test" | "claimed"
>;

/** A check was seen not to pass: in an empty folder, or on a commit from before the work. */
export interface CanFailEvent {
  type: "check.tried";
  checkKey: string;
  commit?: string;
  /** It had not ended after this long. */
  cutOffMs?: number;
}

/** A registered check that passes without the project. */
export interface HollowEvent {
  type: "check.refused";
  criterion?: string;
  test?: string;
}

/** What the engine last saw of a criterion or a test on the base. */
export interface Proof {
  passed: boolean;
  /** Of the base's tree, leaving out generated files. */
  fingerprint: string;
  commit: string;
  runs: string[];
  by: string;
  /** Its runs were isolated, under the set-up that is still in force. */
  isolated?: boolean;
}

/** A criterion or a test. It has a `carried` proof for each base where it is only a regression check. */
export interface Proved<P extends Proof = Proof> {
  proof?: P;
  carried?: (Proof & { base: string })[];
}

/** For the folds: keeps a proof that was made on another base than the check's own. */
export function carry(check: Proved | undefined, base: string, proof: Proof): void {
  if (check)
    check.carried = [...(check.carried ?? []).filter((each) => each.base !== base), { ...proof, base }].slice(
      -MOST_CARRIED,
    );
}

/** Older ones are of branches that are long gone. One that is still wanted is only run again. */
const MOST_CARRIED = 16;

/** For the folds: whether a check of a brief that has closed stays, as a regression check. */
export function outlasts({ proof }: Proved, how: BriefEnd["how"]): boolean {
  return how !== "dropped" && (proof?.passed ?? how === "merged");
}

export type ProofStanding = "unproved" | "stale" | "failed" | "passed";

export function standingOf(proof: Proof | undefined, fingerprint: string | undefined): ProofStanding {
  if (proof === undefined) return "unproved";
  if (proof.fingerprint !== fingerprint || !proof.isolated) return "stale";
  return proof.passed ? "passed" : "failed";
}

/** For the folds: a proof says nothing of another set-up. */
export function outdateProofs({ byId }: { byId: Record<string, Proved> }): void {
  for (const { proof, carried = [] } of Object.values(byId))
    for (const each of [proof ?? [], carried].flat()) each.isolated = undefined;
}

export function hasPassed({ exit, flaw }: Pick<CheckRun, "exit" | "flaw">): boolean {
  return exit === 0 && flaw === undefined;
}

export function failedRuns<T extends CheckRun>(runs: readonly T[]): T[] {
  return runs.filter((run) => !hasPassed(run));
}

/** Whether the command is meant to show something, as opposed to doing something. */
export function isCheck(purpose: Purpose): boolean {
  return !["setup", "rehearsal", "workflow", "schedule", "scan"].includes(purpose);
}

export function flawOf(exit: number, read?: { counts: TestCounts; endsRed: boolean }): CheckRun["flaw"] {
  if (exit !== 0 || !read) return undefined;
  return read.counts.ran === 0 ? "no-tests" : read.endsRed ? "failed-tests" : undefined;
}

export function countsText({ ran, failed, skipped }: TestCounts): string {
  return [count(ran, "test"), failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");
}

export function outcomeOf({ timedOut, flaw, exit }: CheckRun): string {
  if (timedOut) return "timed out";
  if (flaw) return FLAWS[flaw];
  return exit === 0 ? "passed" : `failed with exit ${exit}`;
}
