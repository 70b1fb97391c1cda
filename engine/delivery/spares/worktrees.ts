import { existsSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addWorktree, placeWorktree } from "../../project/worktrees.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { readText, unlessMissing } from "../../system/files/read.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { discardSpare, holding, newPlace, onShelf, type Shelf } from "./shelf.ts";

/** Worktrees that are checked out ahead of need. Nothing is ever run in one. */

/** There from when the worktree is whole until it is taken. It names the commit. */
function markOf(path: string): string {
  return join(gitDirOf(path) ?? path, "TeamworkSpare");
}

export function isSpareWorktree(path: string): boolean {
  return existsSync(markOf(path));
}

export function spareWorktrees(shelf: Shelf): string[] {
  return onShelf(shelf, "Worktree").filter(isSpareWorktree);
}

/** Gives the spare's commit to the one process that takes it. */
export function claimWorktree(path: string): string | undefined {
  const commit = readText(markOf(path));
  return unlessMissing(() => {
    unlinkSync(markOf(path));
    return commit;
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
  return withNewWorktree(shelf, commit, async (path) => writeFileSync(markOf(path), commit));
}

/** Git writes only the files that differ, which is not enough where the rules for writing them do. */
async function bringTo({ project }: Shelf, spare: string, from: string, commit: string): Promise<boolean> {
  const attributes = ["diff-tree", "-r", "--quiet", from, commit, "--", ":(glob)**/.gitattributes"];
  if (from !== commit && !(await tryGit(project.root, attributes)).ok) return false;
  return (await tryGit(spare, ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit])).ok;
}

/** Puts a worktree of the branch at the path: a spare, or else a new one. Either is whole before it is there. */
export async function takeWorktree(shelf: Shelf, path: string, branch: string): Promise<void> {
  const commit = await git(shelf.project.root, ["rev-parse", "--verify", `refs/heads/${branch}`]);
  for (const spare of spareWorktrees(shelf)) {
    const isPlaced = await holding(spare, async () => {
      const from = claimWorktree(spare);
      if (from === undefined) return false;
      try {
        if (!(await bringTo(shelf, spare, from, commit))) return false;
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
