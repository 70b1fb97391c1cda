import type { AcceptedChange, BarComparison } from "../bar/state.ts";
import type { Artifact } from "../checks/run.ts";
import type { Role } from "../roster/roles.ts";

export const PRIORITIES = ["P0", "P1", "P2", "P3"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const STATUSES = ["todo", "doing", "selfcheck", "review", "blocked", "done", "dropped"] as const;
export type Status = (typeof STATUSES)[number];

export function isClosedStatus(status: Status): boolean {
  return status === "done" || status === "dropped";
}

export const OPEN_STATUSES = STATUSES.filter((status) => !isClosedStatus(status));

export const SEVERITIES = ["blocker", "major", "minor", "nit"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What scheduling needs to know of a task. */
export interface TaskTerms {
  role: Role;
  title: string;
  priority: Priority;
  /** Each `T-0002`, `T-0002@review` or `T-0002@started`. */
  deps: string[];
  /** The number of the brief that it serves. Without one, it counts for the latest. */
  brief?: number;
  /** Its brief's own branch, which it is cut from and lands on. */
  base?: string;
  /** It takes this commit into its base, by resolving the conflicts in these files. */
  merges?: { commit: string; paths: string[] };
  /** It is the inverse of this task's landing. */
  reverts?: string;
  area?: string;
  bug?: boolean;
  /** It ends in a file that is kept with it, such as a plan. Nothing of it lands. */
  report?: boolean;
  paths?: string[];
  reviewers?: number;
  /** The CEO let it land without review. */
  exempt?: boolean;
  /** For a task that the engine filed: the key of the problem, such as `red-ci`. Only one is open for each key. */
  trouble?: string;
}

/** The parts of an assignment that can be long. They stay out of the hot state; `findTask` has them. */
export interface Assignment {
  body?: string;
  accept?: string[];
  verify?: string;
  forbid?: string[];
}

export interface Finding {
  /** `F1`, `F2`… within the task, the same in every round. */
  id: string;
  severity: Severity;
  text: string;
  by: string;
  round: number;
  open: boolean;
}

export interface Submission {
  /** The pinned commit, and the commit that its changes are measured from. Neither exists for an artifact. */
  commit?: string;
  from?: string;
  /** The commit's tree, or a digest of the artifacts. */
  tree: string;
  artifacts?: Artifact[];
  /** What the artifacts say, where there is no commit. It stays out of the hot state; `reportOfTask` has it. */
  text?: string;
  /** What it does to the tests and scripts that were there. */
  bar?: BarComparison;
  /** What its worktree holds that git ignores, and that is neither installed nor built. */
  ignored?: string[];
  /** Its author's check. One that ran `inWorktree` may have needed files that git ignores. One that `provesChange` failed where its quick brief began. */
  test?: { command: string; inWorktree?: boolean; provesChange?: boolean };
  /** For its landing: the one that its author gave, or that the project's hooks took. */
  subject?: string;
  note: string;
  runs: string[];
}

export interface HandbackOptions {
  options: string[];
  recommend: string;
}

/** A ledger record, as a landing's trailer cites it. */
export interface Citation {
  seq: number;
  hash: string;
}

export interface Task extends TaskTerms {
  id: string;
  status: Status;
  /** In UTF-16 units. The body itself is in the assignment. */
  bodyLength?: number;
  /** Dependencies that were dropped, and so will never be met. */
  lostDeps?: string[];
  /** A `todo` task with an owner is assigned and not begun. */
  owner?: string;
  /** When the owner's lease began. */
  since?: string;
  /** Everyone who ever worked on it; none of them may review it. */
  holders?: string[];
  /** Why it is blocked or dropped, or why its landing waits. */
  reason?: string;
  /** Why it last came back to its author, until it is submitted again. */
  setback?: string;
  /** It came back, and nobody has picked it up since. */
  returned?: boolean;
  branch?: string;
  worktree?: string;
  /** The commits that the branch was cut from or synced to, oldest first. */
  forks?: string[];
  /** The command that was seen to fail before a bug's fix and pass after it. */
  repro?: string;
  pr?: string;
  /** How many times it was submitted. */
  round?: number;
  submission?: Submission & { at: string };
  claim?: { by: string; since: string };
  /** The reviewers who passed the current submission. */
  passes?: string[];
  findings?: Finding[];
  /** From every round. */
  accepted?: (AcceptedChange & { by: string })[];
  /** One for each failed review. */
  failedTrees?: string[];
  approval?: Citation;
  /** The person has approved the current submission. */
  allowed?: boolean;
  /** The tree that the person asked to have changed. */
  commentedTree?: string;
  /** What its holder offered, while it is blocked by a hand-back. */
  handback?: HandbackOptions;
  mergeCommit?: string;
}

type Until = "done" | "review" | "started";

export function depId(dep: string): string {
  const at = dep.indexOf("@");
  return at < 0 ? dep : dep.slice(0, at);
}

export function depUntil(dep: string): Until {
  const at = dep.indexOf("@");
  return at < 0 ? "done" : (dep.slice(at + 1) as Until);
}

export function dependsOn({ deps }: Pick<Task, "deps">, id: string): boolean {
  return deps.some((dep) => depId(dep) === id);
}

export function isBeingWorked(task: Pick<Task, "status">): boolean {
  return task.status === "doing" || task.status === "selfcheck";
}

export function isInProgress(task: Pick<Task, "status">): boolean {
  return isBeingWorked(task) || task.status === "review";
}

export function isAssigned(task: Pick<Task, "status" | "owner">): boolean {
  return task.status === "todo" && task.owner !== undefined;
}

export function openFindings(task: Task): Finding[] {
  return task.findings?.filter((finding) => finding.open) ?? [];
}

/** The instance that is in the middle of a task: its author before it is submitted, or its reviewer. */
export function workerOn(task: Task): string | undefined {
  return isBeingWorked(task) ? task.owner : task.claim?.by;
}

/** Whether the engine made this checkout for the task, as opposed to the user lending one with `--here`. */
export function isOwnWorktree(path: string, task: string): boolean {
  return path.endsWith(`/Tasks/${task}`);
}
