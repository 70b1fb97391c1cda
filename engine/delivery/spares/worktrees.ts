import { existsSync, lstatSync, unlinkSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import { sha256 } from "../../digest.ts";
import { addWorktree, placeWorktree } from "../../project/worktrees.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { readCache, unlessMissing } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import { checkOut } from "../../system/git/checkout.ts";
import { gitList, tryGit } from "../../system/git/git.ts";
import { gitDirOf, indexFileOf } from "../../system/git/locate.ts";
import { discardSpare, holding, newPlace, onShelf, type Shelf } from "./shelf.ts";

/** Worktrees that are checked out ahead of need. Nothing is ever run in one. */

/** There from when the worktree is whole until it is taken. */
interface Mark {
  commit: string;
  /**
   * Its index and its folders, whose times show that something was added, removed or replaced. A look at every file
   * would double the time that taking it takes.
   */
  watched: string[];
  digest: string;
}

function digestOf(spare: string, watched: readonly string[]): string {
  return sha256(watched.map((path) => lstatSync(resolve(spare, path), { throwIfNoEntry: false })?.mtimeMs).join());
}

function markOf(path: string): string {
  return join(gitDirOf(path) ?? path, "TeamworkSpare");
}

export function isSpareWorktree(path: string): boolean {
  return existsSync(markOf(path));
}

export function spareWorktrees(shelf: Shelf): string[] {
  return onShelf(shelf, "Worktree").filter(isSpareWorktree);
}

/** Of several that try, one gets the mark. */
export function claimWorktree(path: string): Mark | undefined {
  const mark = readCache<Mark>(markOf(path));
  return unlessMissing(() => {
    unlinkSync(markOf(path));
    return mark;
  });
}

function withNewWorktree(shelf: Shelf, commit: string, use: (path: string) => Promise<void>): Promise<void> {
  const path = newPlace(shelf, "Worktree");
  return withLock([`${path}.lock`], PATIENT_MS, async () => {
    try {
      await addWorktree(shelf, path, commit);
      await use(path);
    } finally {
      if (!isSpareWorktree(path)) await discardSpare(shelf, path);
    }
  });
}

export function makeSpareWorktree(shelf: Shelf, commit: string): Promise<void> {
  return withNewWorktree(shelf, commit, async (path) => {
    const folders = await gitList(shelf.project.root, ["ls-tree", "-r", "-d", "-z", "--name-only", commit]);
    const watched = [".", indexFileOf(path), ...folders];
    const mark: Mark = { commit, watched, digest: digestOf(path, watched) };
    replaceFile(markOf(path), JSON.stringify(mark));
  });
}

/** Git writes only the files that differ, which is not enough where the rules for writing them do. */
async function bringTo({ project }: Shelf, spare: string, mark: Mark, commit: string): Promise<boolean> {
  if (digestOf(spare, mark.watched) !== mark.digest) return false;
  if (mark.commit === commit) return true;
  const attributes = ["diff-tree", "-r", "--quiet", mark.commit, commit, "--", ":(glob)**/.gitattributes"];
  if (!(await tryGit(project.root, attributes)).ok) return false;
  // Git would read every file that is as new as the index, in case of an edit in the second that it was made.
  utimesSync(indexFileOf(spare), new Date(), new Date());
  const moving = ["read-tree", "-m", "-u", "--no-recurse-submodules", mark.commit, commit];
  return checkOut(spare, moving).then(
    () => true,
    () => false,
  );
}

/** Puts a worktree of the branch, whose tip is the commit, at the path: a spare, or else a new one. Either is whole before it is there. */
export async function takeWorktree(shelf: Shelf, path: string, branch: string, commit: string): Promise<void> {
  for (const spare of spareWorktrees(shelf)) {
    const isPlaced = await holding(spare, async () => {
      const mark = claimWorktree(spare);
      try {
        if (!mark || !(await bringTo(shelf, spare, mark, commit))) return false;
        await placeWorktree(shelf, spare, path, branch);
        return true;
      } finally {
        await discardSpare(shelf, spare);
      }
    });
    if (isPlaced) return;
  }
  await withNewWorktree(shelf, commit, (made) => placeWorktree(shelf, made, path, branch));
}
