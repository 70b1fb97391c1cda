import { type Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { type Approved, decideLandingWaits, findApproved } from "../../team/landing/rules.ts";
import { selfcheckCommand, syncCommand, wayOut } from "../../team/tasks/next-step.ts";
import { decideReturn } from "../../team/tasks/transitions.ts";
import { type Decide, ENGINE } from "../../team/turn.ts";
import { lines } from "../../text.ts";

interface Trouble {
  reason: string;
  detail?: string;
  fix?: string;
}

/** Something outside the work is in the way: the task stays in review, approved. */
export async function keepWaiting(
  session: Session,
  task: Approved,
  { reason, detail, fix }: Trouble,
  also?: Decide,
): Promise<Failure> {
  await session.commit((turn) => [...decideLandingWaits(turn, task, reason), ...(also?.(turn) ?? [])]);
  const hint = `Once that is cleared${fix ? ` (\`${fix}\`)` : ""}, run \`teamwork pr merge --pr ${task.pr}${session.by === ENGINE ? "" : ` --by ${session.by}`}\`.`;
  return refusal("landing-waits", `${task.id} is approved, and waits to land. ${reason}`, hint).with({ detail });
}

/** The work does not fit the base as it is now. That is not a failed review. */
export async function sendBack(
  session: Session,
  task: Approved,
  cause: "conflict" | "gate",
  { reason, detail }: Trouble,
): Promise<Failure> {
  await session.commit((turn) =>
    decideReturn(findApproved(turn, task.id, task.approval.seq), cause, lines(reason, detail)),
  );
  const hint = `${task.owner} runs \`${syncCommand(task)}\`, fixes it, and runs \`${selfcheckCommand(task)}\`.${cause === "gate" ? ` ${wayOut(task)}` : ""}`;
  return refusal(`landing-${cause}`, `${task.id} did not land, and is back with ${task.owner}. ${reason}`, hint).with({
    detail,
  });
}
