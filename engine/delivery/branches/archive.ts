import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { lines } from "../../text.ts";
import { type Archived, archiveBranch } from "./retire.ts";

/** Archives the branch of a task that is closed, or that the ledger has lost, and records where it went. */
export async function archiveAndRecord(session: Session, task: string): Promise<Archived | undefined> {
  if (session.state.worktrees[task]) {
    throw refusal(
      "task-open",
      `${task} is open, and needs its branch.`,
      `To give it up, run \`teamwork task set ${task} --status dropped --reason "<why>"\`.`,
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
