import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../failure.ts";
import type { Team } from "../../project/team.ts";
import { changeWorktrees, type Repository, registeredIn, worktreeRoot } from "../../project/worktrees.ts";
import { PATIENT_MS, tryLock, withLock } from "../../system/files/lock.ts";
import { listNames, unlessMissing } from "../../system/files/read.ts";
import { withAccessTo } from "../../system/files/write.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { startChore } from "../../system/process/chore.ts";

/**
 * Where things wait for the next task, and where a finished task's go. Nothing passes from the second to the first: a
 * task gets only files that no agent has been near. No name is used twice, and each thing becomes whole, taken or
 * discarded in one step, so a process may be killed anywhere and leave only what `sweep` removes.
 */
export interface Shelf extends Repository {
  /** Holds all of the team's checkouts. */
  root: string;
}

/** A `Draft` is being made or used. The one `Install` is kept to make each `Copy` from. */
type SpareKind = "Worktree" | "Install" | "Copy" | "Draft";

export function shelfOf(team: Team): Shelf {
  return { project: team.project, paths: team.paths, root: worktreeRoot(team) };
}

export const sparesFolder = ({ root }: Shelf): string => join(root, "Spares");
export const trashFolder = ({ root }: Shelf): string => join(root, "Trash");
const uniqueName = (): string => randomBytes(6).toString("hex");

export function onShelf(shelf: Shelf, kind: SpareKind): string[] {
  const names = listNames(sparesFolder(shelf)).filter((name) => name.startsWith(kind) && !name.endsWith(".lock"));
  return names.map((name) => join(sparesFolder(shelf), name));
}

export function newPlace(shelf: Shelf, kind: SpareKind): string {
  return join(sparesFolder(shelf), `${kind}${uniqueName()}`);
}

/** Gives nothing where another process holds the place. */
export async function holding<T>(path: string, use: () => Promise<T>): Promise<T | undefined> {
  const release = tryLock(`${path}.lock`, PATIENT_MS);
  return release && use().finally(release);
}

/** Lends a path with nothing at it, and discards whatever is left there. */
export function withDraft<T>(shelf: Shelf, use: (draft: string) => Promise<T>): Promise<T> {
  const draft = newPlace(shelf, "Draft");
  return withLock([`${draft}.lock`], PATIENT_MS, () => use(draft).finally(() => discard(shelf, draft)));
}

/** Of several that try, one succeeds. */
export function moved(from: string, to: string): boolean {
  const done = unlessMissing(() => {
    renameSync(from, to);
    return true;
  });
  return done ?? false;
}

/** All of the trash, so that what a killed one left goes too. Go's packages are in read-only folders. */
const EMPTY_TRASH = 'nice rm -rf -- "$1"/* || { chmod -R u+rwX "$1"; nice rm -rf -- "$1"/*; }';

/** Takes a folder away at once, and leaves deleting its files to another process. */
export function discard(shelf: Shelf, path: string): void {
  if (!existsSync(path)) return;
  const trash = trashFolder(shelf);
  mkdirSync(trash, { recursive: true });
  if (moved(path, join(trash, uniqueName()))) startChore(["/bin/sh", "-c", EMPTY_TRASH, "teamwork-trash", trash]);
}

export async function discardWorktree(shelf: Shelf, path: string): Promise<void> {
  try {
    // Git refuses to remove one that the user has locked, and says so.
    if (!existsSync(join(gitDirOf(path) ?? path, "locked"))) await withAccessTo(path, async () => discard(shelf, path));
  } catch (error) {
    // One from before `Worktree.Root` changed may be on another disk.
    if (errorCode(error) !== "EXDEV") throw error;
  }
  await changeWorktrees(shelf, ["remove", "--force", path]);
}

/** For anything on the shelf. Git locks a worktree while it adds it, and a kill leaves it so. */
export async function discardSpare(shelf: Shelf, path: string): Promise<void> {
  discard(shelf, path);
  if (registeredIn(shelf.project).some((each) => each.path === path))
    await changeWorktrees(shelf, ["remove", "--force", "--force", path]);
}
