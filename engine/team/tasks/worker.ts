import { isBeingWorked, type Task } from "./task.ts";

/** The instance that is in the middle of a task: its author before it is submitted, or its reviewer. */
export function workerOn(task: Task): string | undefined {
  return isBeingWorked(task) ? task.owner : task.claim?.by;
}
