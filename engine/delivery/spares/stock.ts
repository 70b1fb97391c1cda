import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { registeredIn } from "../../project/worktrees.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { listNames, readRange } from "../../system/files/read.ts";
import { removeFile, removeTree } from "../../system/files/write.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { MANY_FILES } from "../../team/gates/spares.ts";
import { copiesOf, forgetInstall, keptInstall, makeCopy } from "./installs.ts";
import { discard, discardSpare, holding, onShelf, type Shelf, sparesFolder, trashFolder } from "./shelf.ts";
import { claimWorktree, isSpareWorktree, makeSpareWorktree, spareWorktrees } from "./worktrees.ts";

/** How many spares there are. Making one runs none of the project's commands, and records nothing. */

/** As the header of the main checkout's index has it, which is near enough and takes no listing. */
function trackedFiles({ project }: Shelf): number {
  const count = readRange(join(gitDirOf(project.root) ?? project.gitDir, "index"), 8, 4);
  return count.length === 4 ? count.readUInt32BE() : 0;
}

/** What to make next, of the kind that there are fewer of. */
export function nextSpare(shelf: Shelf, wanted: number): ((commit: string) => Promise<void>) | undefined {
  const kept = keptInstall(shelf);
  const copies = kept && (kept.contents?.files ?? 0) >= MANY_FILES ? copiesOf(shelf, kept).length : wanted;
  const worktrees = trackedFiles(shelf) >= MANY_FILES ? spareWorktrees(shelf).length : wanted;
  if (Math.min(copies, worktrees) >= wanted) return undefined;
  return kept && copies <= worktrees ? () => makeCopy(shelf, kept) : (commit) => makeSpareWorktree(shelf, commit);
}

/** A process that is to go on making spares checks that this is still there. */
export function orderFile(shelf: Shelf): string {
  return join(sparesFolder(shelf), "Wanted");
}

function inTurn<T>(shelf: Shelf, action: () => Promise<T>): Promise<T> {
  return withLock([shelf.paths.lock("Spares")], PATIENT_MS, action);
}

/** Discards what killed processes left. */
async function sweep(shelf: Shelf): Promise<void> {
  const registered = registeredIn(shelf.project).flatMap(({ path }) =>
    dirname(path) === sparesFolder(shelf) ? path : [],
  );
  // A lock may be all that is left of one.
  const named = listNames(sparesFolder(shelf))
    .filter((name) => /^(Draft|Worktree)/.test(name))
    .map((name) => join(sparesFolder(shelf), basename(name, ".lock")));
  for (const path of new Set([...named, ...registered])) {
    if (isSpareWorktree(path)) continue;
    await holding(path, async () => (isSpareWorktree(path) ? undefined : discardSpare(shelf, path)));
  }
  const kept = keptInstall(shelf);
  const current = kept ? copiesOf(shelf, kept) : [];
  for (const path of onShelf(shelf, "Copy")) if (!current.includes(path)) discard(shelf, path);
}

/** Makes one spare, unless there are as many as `wanted` gives once it is this process's turn. Says whether it did. */
export function addSpare(shelf: Shelf, commit: string, wanted: () => number): Promise<boolean> {
  return inTurn(shelf, async () => {
    const make = nextSpare(shelf, wanted());
    if (!make) return false;
    await sweep(shelf);
    await make(commit);
    return true;
  });
}

/** Leaves so many of each kind, and ends the making of more. */
export async function trimSpares(shelf: Shelf, most: number): Promise<void> {
  if (!existsSync(sparesFolder(shelf))) return;
  removeFile(orderFile(shelf));
  await inTurn(shelf, async () => {
    for (const path of spareWorktrees(shelf).slice(most)) claimWorktree(path);
    for (const path of onShelf(shelf, "Copy").slice(most)) discard(shelf, path);
    await sweep(shelf);
  });
}

/** Frees all their space before it returns, and the trash's. Gives their paths. */
export async function removeSpares(shelf: Shelf, dryRun = false): Promise<string[]> {
  const paths = [...spareWorktrees(shelf), ...onShelf(shelf, "Install"), ...onShelf(shelf, "Copy")];
  if (dryRun) return paths;
  await trimSpares(shelf, 0);
  forgetInstall(shelf);
  for (const name of listNames(trashFolder(shelf))) await removeTree(join(trashFolder(shelf), name));
  return paths;
}
