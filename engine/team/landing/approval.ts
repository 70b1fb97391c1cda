import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";

/** With `RequireApproval`, work that has passed review lands only once the person has approved that very round. */

/** A revert is the person's own wish, and an artifact changes no branch. */
export function awaitsApproval({ settings }: Pick<Turn, "settings">, task: Task): boolean {
  return Boolean(
    settings.RequireApproval && task.approval && task.submission?.commit && !task.allowed && !task.reverts,
  );
}

export function tasksAwaitingApproval(scope: Pick<Turn, "state" | "settings">): Task[] {
  if (!scope.settings.RequireApproval) return [];
  return scope.state.tasks.filter(({ approval }) => approval).filter((task) => awaitsApproval(scope, task));
}

/** It names the round, so that a yes cannot fall on work that came after the person looked. */
export function approvalId({ id, round }: Task): string {
  return `${id}.${round}`;
}

export function approveCommand(task: Task): string {
  return `teamwork answer ${approvalId(task)} "<yes, or no and what to change>"`;
}
