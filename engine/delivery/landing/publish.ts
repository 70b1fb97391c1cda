import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import type { TeamEvent } from "../../team/events.ts";
import { decideGreenBase } from "../../team/gates/base.ts";
import { type Approved, decideLanded, findApproved } from "../../team/landing/rules.ts";
import type { Decide } from "../../team/turn.ts";
import { type Move, moveBase } from "./move-branch.ts";

/** A task's squash commit, made on the one before it. */
export interface SquashedTask {
  task: Approved;
  commit: string;
}

/** The record before the move is what lets a crash after it be settled. */
export function preparing(steps: readonly SquashedTask[], runs: readonly CheckRun[]): Decide {
  return (turn) =>
    steps.map(({ task, commit }): TeamEvent => {
      const { id } = findApproved(turn, task.id, task.approval.seq);
      return { type: "landing.prepared", task: id, commit, runs: runs.map(({ run }) => run) };
    });
}

/** The base holds the steps, and the gates have passed on `tip`. */
export function landed(steps: readonly SquashedTask[], tip: string): Decide {
  return (turn) => [
    ...steps.flatMap(({ task, commit }) => decideLanded(turn, task.id, commit)),
    ...decideGreenBase(turn, tip),
  ];
}

/** Moves the base from `onto` to the last step, whose tree `runs` have passed, and records the landings. */
export async function publish(
  session: Session,
  onto: Revision,
  steps: readonly SquashedTask[],
  runs: readonly CheckRun[],
): Promise<Move> {
  await session.commit(preparing(steps, runs));
  const { team, settings } = session;
  const to = steps.at(-1)?.commit ?? onto.commit;
  const move =
    (team.isShared() && (await (await import("../shared/base.ts")).landOnRemote(team, onto.commit, to))) ||
    (await moveBase(team.project, settings.Base, onto.commit, to));
  if (move.outcome !== "moved") return move;
  await session.commit(landed(steps, to));
  // Where the remote's base was moved, this clone's follows it as any other machine's does.
  await team.machine?.followIfDue(team);
  return move;
}
