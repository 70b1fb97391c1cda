import type { TeamEvent } from "../events.ts";
import type { Reason } from "../loop/reason.ts";
import type { LaneStart, WorkKind } from "./state.ts";

/** Something for one agent to do. */
export interface LaneWork {
  instance: string;
  work: WorkKind;
  task?: string;
  /** With no task: the brief that it is for, and the base that it works on. */
  brief?: number;
  base?: string;
  /** With no task: what it is to clear, each under the key that its attempts are counted by. */
  reasons?: (Reason & { key: string })[];
  /** The claims that must be recorded with its start. */
  events: TeamEvent[];
}

/** How often one thing is tried, in a row and without getting anywhere, before someone must decide. */
export const MOST_ATTEMPTS = 3;

/** How often a task is worked on without being submitted, however much each run commits. */
export const MOST_RUNS_UNSUBMITTED = 9;

/** How often submitted work comes back without a reviewer having failed it. Failed reviews end in a dispute instead. */
export const MOST_RETURNS = 5;

/** Whether the run is to accept a brief, and so must come to the product fresh. */
export function isAcceptance({ instance, reasons = [] }: Pick<LaneWork, "instance" | "reasons">): boolean {
  return instance !== "ceo" && reasons.some(({ code }) => code === "brief-unaccepted");
}

/** What a run on record was for, in a word. */
export function purposeOf({ work, instance, keys = [] }: LaneStart): WorkKind | "acceptance" {
  return instance !== "ceo" && keys.some((key) => key.startsWith("brief-unaccepted")) ? "acceptance" : work;
}
