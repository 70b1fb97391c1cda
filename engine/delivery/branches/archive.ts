import { Failure, failureText, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { lines } from "../../text.ts";
import { branchesOf } from "./names.ts";
import { type Archived, archiveBranch, retireBranch } from "./retire.ts";

/** Archives the branch of a task that is closed, or that the ledger has lost, and records where it went. */
export async function archiveAndRecord(session: Session, task: string): Promise<Archived | undefined> {
  if (session.state.worktrees[task]) {
    throw refusal(
      "task-open",
      `${task} is open, and needs its branch.`,
      `To give it up, the CEO runs \`teamwork task set ${task} --status dropped --reason "<why>"\`.`,
    );
  }
  const archived = await archiveBranch(session.team, task);
  if (archived)
    await session.commit(() => [{ type: "branch.archived", task, ref: archived.ref, commit: archived.commit }]);
  return archived;
}

export function archivedText({ ref, kept, note }: Archived): string {
  return lines(
    `Its commits are kept at ${ref}.${kept ? ` ${kept} is kept too: it has uncommitted changes.` : ""}`,
    note,
  );
}

/** The task is closed either way, so trouble here is only told. */
export function archiveAndTell(session: Session, task: string): Promise<string | undefined> {
  return archiveAndRecord(session, task).then(
    (archived) => archived && archivedText(archived),
    (error) => (error instanceof Failure ? failureText(error) : Promise.reject(error)),
  );
}

/** Takes away the branches that closed tasks have left, as after a kill. Says where any commits that did not land are kept. */
export async function tidyBranches(session: Session): Promise<string[]> {
  const { team } = session;
  const notes: string[] = [];
  const { tasks } = await branchesOf(team, session.base.name);
  // A task that another process has just begun may have its branch already.
  await team.refresh();
  for (const id of tasks.filter((each) => !session.state.tasks.get(each))) {
    const { mergeCommit, submission } = replayTask(session.state, id) ?? {};
    if (mergeCommit) await retireBranch(team, id, submission?.commit ?? "");
    const note = await archiveAndTell(session, id);
    if (note) notes.push(`${id}: ${note}`);
  }
  return notes;
}
