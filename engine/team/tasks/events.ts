import type { Check } from "../checks/run.ts";
import type { Layer } from "../roster/roles.ts";
import type { Assignment, Citation, Finding, HandbackOptions, Submission, TaskTerms } from "./task.ts";

export type Changes = Partial<Omit<TaskTerms, "trouble" | "brief" | "base" | "merges" | "reverts"> & Assignment>;

/** A closed task, whole enough for the archive to list it without its earlier events. */
export interface Closing
  extends Pick<TaskTerms, "role" | "title" | "priority" | "deps" | "brief" | "base" | "reverts"> {
  task: string;
  status: "done" | "dropped";
  /** `landed` and `accepted` (an artifact) are proved; `forced` and `imported` are not. */
  how: "landed" | "accepted" | "forced" | "imported" | "dropped";
  owner?: string;
  branch?: string;
  pr?: string;
  reviewedBy?: string[];
  runs?: string[];
  mergeCommit?: string;
  approval?: Citation;
  /** A person merged it on the git host, so no commit need cite its approval. */
  byHand?: boolean;
  reason?: string;
  /** It changed tests or scripts that were there. */
  movedBar?: boolean;
  /** What its self-check passed, and the layer of its author. */
  check?: NonNullable<Submission["test"]> & { layer: Layer; area?: string };
  /** The open tasks that waited for a dropped one. */
  stranded?: string[];
}

export interface ReviewVerdict {
  reviewer: string;
  result: "pass" | "fail";
  /** The findings that it raised or restated, and the ids of those that it closed. */
  findings: Finding[];
  resolved: string[];
  acceptance?: { point: number; met: boolean; note?: string }[];
  run?: string;
  /** For the only task of a brief: the evidence, which becomes its acceptance test. */
  acceptanceTest?: Check;
  note?: string;
}

type Setback = "selfcheck" | "review" | "moved" | "conflict" | "gate" | "withdrawn";

export type TaskEvent =
  | ({ type: "task.added"; task: string; key?: string } & TaskTerms & Assignment)
  | { type: "task.changed"; task: string; changes: Changes }
  | { type: "task.assigned"; task: string; lane: string }
  | { type: "task.claimed"; task: string; lane: string; reason?: string }
  | { type: "task.released"; task: string; lane?: string; reason?: string }
  | { type: "task.blocked"; task: string; reason: string; handback?: HandbackOptions }
  | { type: "task.branched"; task: string; branch: string; worktree: string; fork?: string }
  | { type: "task.synced"; task: string; fork: string }
  | { type: "task.reproduced"; task: string; command: string; runs: string[] }
  | { type: "task.checking"; task: string }
  | ({ type: "task.submitted"; task: string; pr: string } & Submission)
  | { type: "task.returned"; task: string; cause: Setback; detail: string }
  | { type: "review.claimed"; task: string; reviewer: string }
  | { type: "review.released"; task: string; reviewer: string; reason?: string }
  | ({ type: "review.ruled"; task: string; pr?: string } & ReviewVerdict)
  /** The person's own review. `tree` is that of the submission, where there is one. */
  | { type: "review.commented"; task: string; findings: Finding[]; tree?: string }
  | { type: "landing.allowed"; task: string; round: number }
  | { type: "task.approved"; task: string; pr?: string }
  /** Written just before the base moves, so that a crash right after the move can be settled. */
  | { type: "landing.prepared"; task: string; commit: string; runs: string[] }
  | { type: "landing.waiting"; task: string; reason: string }
  /** The CEO accepts that a landing was taken out of the base. */
  | { type: "landing.waived"; task: string; reason: string }
  /** The person has undone it, with `task revert` or with git. */
  | { type: "landing.reverted"; task: string; brief?: number }
  /** Files that git ignores were moved out of a worktree before it was removed. */
  | { type: "files.kept"; task: string; paths: string[]; built?: string[]; keptAt: string }
  | { type: "branch.archived"; task: string; ref: string; commit: string }
  | ({ type: "task.closed" } & Closing);
