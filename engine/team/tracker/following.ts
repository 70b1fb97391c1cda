import type { TeamState } from "../state.ts";
import { pullOfTask } from "./feedback.ts";

export function tasksWithPulls(state: TeamState): string[] {
  return Object.keys(state.shipping.branches).filter((id) => state.tasks.get(id) && pullOfTask(state, id));
}

/** Whether anything on the git host concerns the team. */
export function isFollowing(state: TeamState): boolean {
  return (
    state.briefBranches.some(({ wantsPull }) => wantsPull) ||
    state.tracker.wanted.length + tasksWithPulls(state).length > 0
  );
}

/** It changes whenever the team has something new to tell the host, or to ask of it. */
export function owedToHost(state: TeamState): string {
  const { briefBranches, tracker, tasks } = state;
  const owed = Object.values(tracker.pulls).map((pull) => [
    pull.question,
    pull.owed.map(({ task }) => tasks.get(task)?.round ?? !tasks.get(task)),
  ]);
  return JSON.stringify([briefBranches, tracker.wanted, tracker.held, owed]);
}
