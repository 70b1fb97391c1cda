import { refusal } from "../../failure.ts";
import { markedSince, unmarkedConflictsIn } from "../../system/git/conflicts.ts";
import { shownWord, some } from "../../text.ts";

export async function requireNoMarkers(task: string, worktree: string, since: string, paths?: string[]): Promise<void> {
  const marked = await markedSince(worktree, since, paths);
  if (marked.length === 0) return;
  throw refusal(
    "conflict",
    `${task} still has conflict markers in ${some(marked)}.`,
    "Resolve them, then run this again. For a file that is meant to hold such lines, set conflict-marker-size=32 in .gitattributes.",
  );
}

/** Before files are added, which tells git that they are resolved. */
export async function requireResolved(task: string, worktree: string): Promise<void> {
  const [unmarked] = await Promise.all([unmarkedConflictsIn(worktree), requireNoMarkers(task, worktree, "HEAD")]);
  if (unmarked.length === 0) return;
  const named = unmarked.slice(0, 20).map(shownWord).join(" ");
  throw refusal(
    "conflict",
    `${task} has a conflict that git cannot mark, in ${some(unmarked)}: one side deleted it, or git does not merge it as text.`,
    `Choose what each is to be, say so with \`git add -- ${named}\` or \`git rm\`, then run this again.`,
  );
}
