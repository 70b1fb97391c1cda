import { quote } from "../../project/markdown/syntax.ts";
import type { Session } from "../../project/session.ts";
import type { Pull } from "../../team/remote/state.ts";
import type { Task } from "../../team/tasks/task.ts";
import {
  type Account,
  freshRemarks,
  pullOfTask,
  type Remark,
  repliesDue,
  sourceOf,
} from "../../team/tracker/feedback.ts";
import { approvalOf, decideHold, decideUnheld, MOST_TEXT_CHARS, type OutsideText } from "../../team/tracker/trust.ts";
import { ENGINE } from "../../team/turn.ts";
import type { Forge } from "./forge/forge.ts";
import { fitToPost } from "./posting.ts";

/** What is said on the host: whose words the team may act on, and its replies. */

const MOST_REPLY_CHARS = 4000;

/** Whether the team may act on a text. `behind` are those who wrote it or sent it to the team; if one is a stranger, the person is asked. */
export async function admit(
  session: Session,
  { tracker }: Forge,
  outside: OutsideText,
  behind: () => Promise<(Account | undefined)[]>,
): Promise<boolean> {
  const approval = approvalOf(session.state, outside);
  if (approval) return approval === "yes";
  const strangers = new Set<string>();
  for (const account of await behind())
    if (!account || !(await tracker.mayWrite(account))) strangers.add(account?.name || "someone unknown");
  if (strangers.size > 0) await session.commit((turn) => decideHold(turn, outside, [...strangers]), ENGINE);
  return strangers.size === 0;
}

/** The remarks on a pull request that ask for something new, and that the team may act on. */
export async function admittedRemarks(
  session: Session,
  forge: Forge,
  pull: Pull,
  all: readonly Remark[],
): Promise<Remark[]> {
  const fresh = freshRemarks(session.state, pull.number, all);
  const admitted: Remark[] = [];
  for (const remark of fresh) {
    const outside = {
      source: sourceOf(pull.number, remark.id),
      text: remark.text.slice(0, MOST_TEXT_CHARS),
      url: remark.url || pull.url,
    };
    if (await admit(session, forge, outside, async () => [remark.author])) admitted.push(remark);
  }
  await forgetRemarks(session, pull, fresh);
  return admitted;
}

export async function forgetRemarks(
  session: Session,
  { number }: Pull,
  standing: readonly Remark[] = [],
): Promise<void> {
  await session.commitIfAny(
    (turn) =>
      decideUnheld(
        turn,
        sourceOf(number),
        standing.map(({ id }) => sourceOf(number, id)),
      ),
    ENGINE,
  );
}

/** A reply is looked for on the host before it is posted, since the answer to an earlier try may have been lost. */
export async function answerThreads(
  session: Session,
  { tracker }: Forge,
  pull: Pull,
  isPushed: (task: Task) => boolean,
): Promise<void> {
  const due = repliesDue(session.state, pull.number, isPushed);
  const remarks = due.length > 0 ? await tracker.remarks(pull) : [];
  for (const {
    thread,
    task,
    mark,
    words: [outcome, note],
  } of due) {
    const first = remarks.find((each) => each.thread === thread);
    if (first && !remarks.some(({ text }) => text.includes(mark))) {
      const said = await fitToPost(`${outcome}\n\n${quote(note.slice(0, MOST_REPLY_CHARS))}`);
      const to = first.kind === "line" ? "" : `On [this comment](${encodeURI(first.url || pull.url)}): `;
      await tracker.reply(pull.number, first, `${to}${said}\n\n_Written by an agent (teamwork)._\n\n${mark}`);
    }
    await session.commit(() => [{ type: "thread.answered", pull: pull.number, thread, task }], ENGINE);
  }
}

export async function answerTaskThreads(session: Session, forge: Forge, id: string): Promise<void> {
  const pull = pullOfTask(session.state, id);
  const pushed = session.state.shipping.branches[id]?.commit;
  if (pull) await answerThreads(session, forge, pull, ({ submission }) => submission?.commit === pushed);
}
