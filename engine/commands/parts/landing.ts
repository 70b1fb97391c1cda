import { runLine } from "../../delivery/checks/text.ts";
import type { Landing } from "../../delivery/landing/land.ts";
import { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { isLane } from "../../project/supervision.ts";
import { briefText, detail, type TaskDetail } from "../../project/text/tasks.ts";
import { lines, short } from "../../text.ts";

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
  // A supervisor lands what its lanes approve, several on one run of the gates.
  if (options.noMerge || isLane(session.caller.env) || !session.state.tasks.get(id)?.approval)
    return { runs, notes: [] };
  const landing = await (await import("../../delivery/landing/land.ts")).land(session, id, options.fresh);
  return { ...landing, runs: [...runs, ...landing.runs] };
}

export function deliveredText({ task, runs, notes }: Delivered): string {
  const done = task.mergeCommit ? `${task.id} landed as ${short(task.mergeCommit)}.` : `${task.id} is done.`;
  const approved = task.status === "review" && task.approved && `${task.id} is approved, and has not landed.`;
  const handedOn =
    task.status === "review" &&
    !task.next &&
    `${task.id} is in other hands from here: there is nothing more for you to do on it.`;
  return lines(runs.map(runLine), handedOn || approved, task.status === "done" ? done : briefText({ task }), notes);
}
