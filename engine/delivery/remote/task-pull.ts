import { Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { isAncestor } from "../../system/git/revisions.ts";
import { decideLanded } from "../../team/landing/rules.ts";
import { landsOnForge } from "../../team/remote/rules.ts";
import { decideDropped } from "../../team/tasks/change.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { selfcheckCommand } from "../../team/tasks/next-step.ts";
import type { Task } from "../../team/tasks/task.ts";
import { decideTaskFeedback, pullOfTask } from "../../team/tracker/feedback.ts";
import { ENGINE } from "../../team/turn.ts";
import { oneLine } from "../../text.ts";
import { retireBranch } from "../branches/retire.ts";
import { closeBriefs } from "../briefs/close.ts";
import { followForge } from "../landing/forge-base.ts";
import { blockedBy, type Move } from "../landing/move-branch.ts";
import { openForge, propose } from "./pulls.ts";
import { admittedRemarks, answerTaskThreads, forgetRemarks } from "./threads.ts";

/** A task's own pull request, on which people may ask for changes, and which they may merge or close. */

/** Takes in what has happened there. Gives the commit that a person merged it as, once the base here holds that. */
async function readPull(session: Session, id: string): Promise<{ mergeCommit: string } | Move | undefined> {
  const pull = pullOfTask(session.state, id);
  if (!pull) return undefined;
  const access = await openForge(session);
  const { state, mergeCommit } = await access.forge.tracker.pull(pull.number);
  if (state === "open") {
    const task = findOpenTask(session.state, id);
    // A new round goes onto the pull request as soon as it is submitted, and its threads are answered.
    if (task.submission?.commit && session.state.shipping.branches[id]?.commit !== task.submission.commit)
      await propose(session, access, task);
    await answerTaskThreads(session, access.forge, id);
    const all = await access.forge.tracker.remarks(pull);
    const remarks = await admittedRemarks(session, access.forge, pull, all);
    await session.commitIfAny((turn) => decideTaskFeedback(turn, id, pull, remarks), ENGINE);
    // Even where the host would allow it, nothing is merged over a colleague's objection.
    for (const { author } of landsOnForge(session.turn())
      ? all.filter(({ kind, isSettled }) => kind === "request" && !isSettled)
      : [])
      if (await access.forge.tracker.mayWrite(author))
        return {
          outcome: "in-the-way",
          reason: `${oneLine(author.name, 60)} has asked for changes on ${oneLine(pull.url, 200)}, and has not approved since.`,
        };
    return undefined;
  }
  await forgetRemarks(session, pull);
  if (state === "closed") {
    const reason = `Its pull request was closed: ${oneLine(pull.url, 200)}`;
    await closeBriefs(session, (turn) => decideDropped(turn, id, reason), ENGINE);
    return undefined;
  }
  const move = await followForge(session);
  if (move.outcome !== "moved") return move;
  const isHere =
    mergeCommit && (await isAncestor(session.team.project.root, mergeCommit, (await session.base.tip()).commit));
  return isHere
    ? { mergeCommit }
    : {
        outcome: "in-the-way",
        reason: `${oneLine(pull.url, 200)} is merged, and ${session.base.name} does not show that.`,
      };
}

/** Throws where the task is no longer to land. A landing that does not go through the host does not wait for it either. */
export async function beforeLanding(session: Session, task: Task): Promise<{ mergeCommit: string } | Move | undefined> {
  const found = await readPull(session, task.id).catch((error): Move | undefined => {
    if (!(error instanceof Failure)) throw error;
    return landsOnForge(session.turn()) ? blockedBy(error) : undefined;
  });
  const { status, setback } = session.state.tasks.get(task.id) ?? {};
  if (status === "review" || (found && "mergeCommit" in found)) return found;
  if (!status)
    throw refusal(
      "pull-closed",
      `${task.id} is closed, as its pull request was.`,
      `Run \`teamwork task show ${task.id}\`.`,
    );
  const hint = `${task.owner} sees to that, and runs \`${selfcheckCommand(task)}\`.`;
  throw refusal("changes-requested", `${task.id} did not land, and is back with ${task.owner}.`, hint).with({
    detail: setback,
  });
}

/** For a supervisor. An approved task that was merged is left to its landing, which proves the base with it. */
export async function followTaskPull(session: Session, id: string): Promise<void> {
  const found = await readPull(session, id);
  const task = session.state.tasks.get(id);
  if (!found || !("mergeCommit" in found) || !task || task.approval) return;
  await session.commit((turn) => decideLanded(turn, id, found.mergeCommit, undefined, true), ENGINE);
  await retireBranch(session.team, id, session.state.shipping.branches[id]?.commit ?? "");
}
