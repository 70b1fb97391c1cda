import type { TeamState } from "../state.ts";
import type { Task } from "../tasks/task.ts";
import type { Dispute } from "./state.ts";

/** From this failed review on, each further round needs a ruling of its own. */
export const MOST_FAILED_REVIEWS = 3;

export function disputeOver(state: TeamState, task: string): Dispute | undefined {
  return Object.values(state.disputes).find((dispute) => dispute.task === task);
}

/** The dispute whose ruling a task needs before it is submitted again. */
export function deadlockOf(state: TeamState, task: Task): Dispute | undefined {
  const stuck = (task.failedTrees?.length ?? 0) >= MOST_FAILED_REVIEWS && task.status !== "review";
  return stuck ? disputeOver(state, task.id) : undefined;
}

/** The reviewer who last failed exactly this tree, unless there has been a ruling on the task since. */
export function failedBy(state: TeamState, task: Task, tree: string): string | undefined {
  if (!task.failedTrees?.includes(tree)) return undefined;
  let submitted: string | undefined;
  let reviewer: string | undefined;
  for (const { event } of state.past(task.id)) {
    if (event.type === "task.submitted") submitted = event.tree;
    else if (event.type === "dispute.resolved") reviewer = undefined;
    else if (event.type === "review.ruled" && event.result === "fail" && submitted === tree) reviewer = event.reviewer;
  }
  return reviewer;
}
