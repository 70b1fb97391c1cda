import { type Move, moveBase } from "../git/move-base.ts";
import type { Revision } from "../git/revisions.ts";
import type { Session } from "../project/session.ts";
import type { TeamEvent } from "../team/events.ts";
import { type Approved, decideLanded, findApproved } from "../team/review/landing.ts";
import type { Run } from "../team/runs/run.ts";

/** A task's squash commit, made on the one before it. */
export interface Step {
  task: Approved;
  commit: string;
}

/**
 * Moves the base from `onto` to the last step, whose tree `runs` have passed, and records the landings. The record
 * before the move is what lets a crash after it be settled.
 */
export async function publish(
  session: Session,
  onto: Revision,
  steps: readonly Step[],
  runs: readonly Run[],
): Promise<Move> {
  await session.commit((turn) =>
    steps.map(({ task, commit }): TeamEvent => {
      const { id } = findApproved(turn, task.id, task.approval.seq);
      return { type: "landing.prepared", task: id, commit, runs: runs.map(({ run }) => run) };
    }),
  );
  const move = await moveBase(
    session.team.project,
    session.settings.Base,
    onto.commit,
    steps.at(-1)?.commit ?? onto.commit,
  );
  if (move.outcome === "moved")
    await session.commit((turn) => steps.flatMap(({ task, commit }) => decideLanded(turn, task.id, commit)));
  return move;
}
