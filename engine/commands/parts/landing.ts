import { runLine } from "../../delivery/checks/text.ts";
import type { Landing } from "../../delivery/landing/land.ts";
import { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { isLane } from "../../project/supervision.ts";
import { briefText, detail, type TaskDetail } from "../../project/text/tasks.ts";
import { quickBriefOf } from "../../team/briefs/quick.ts";
import { awaitsApproval } from "../../team/landing/approval.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import { lines, short } from "../../text.ts";
import { proveLast } from "./last-proofs.ts";

export interface Delivered extends Landing {
  task: TaskDetail;
}

/** Runs a step of delivery, and adds the task's new state to its result or to its failure. */
export async function deliver(session: Session, id: string, step: () => Promise<Landing>): Promise<Delivered> {
  try {
    return { ...(await step()), task: detail(session, id) };
  } catch (error) {
    const known = error instanceof Failure && session.state.past(id).length > 0;
    throw known ? error.with({ data: { ...error.data, task: detail(session, id) } }) : error;
  }
}

export async function landIfApproved(
  session: Session,
  id: string,
  runs: Landing["runs"],
  options: { noMerge?: boolean; fresh?: boolean },
): Promise<Landing> {
  const task = session.state.tasks.get(id);
  // A supervisor lands what its lanes approve, several on one run of the gates.
  if (options.noMerge || isLane(session.caller.env) || !task?.approval) return { runs, notes: [] };
  if (awaitsApproval(session, task)) return { runs, notes: ["It lands once the person has approved it."] };
  const landing = await (await import("../../delivery/landing/land.ts")).land(session, id, options.fresh);
  const quick = quickBriefOf(session.state, findTask(session.state, id));
  const closing = quick ? await proveLast(session.forTask(id), quick.number) : [];
  return { runs: [...runs, ...landing.runs], notes: [...landing.notes, ...closing] };
}

export function deliveredText({ task, runs, notes }: Delivered): string {
  const done = task.mergeCommit ? `${task.id} landed as ${short(task.mergeCommit)}.` : `${task.id} is done.`;
  const approved = task.status === "review" && task.approved && `${task.id} is approved, and has not landed.`;
  const handedOn =
    task.status === "review" &&
    !task.next &&
    `${task.approved && task.passes ? "The pass is recorded. " : ""}${task.id} is in other hands from here: there is nothing more for you to do on it.`;
  return lines(
    runs.map(runLine),
    handedOn || approved,
    task.status === "done" ? lines(done, task.next && `Next: ${task.next}`) : briefText({ task }),
    notes,
  );
}
