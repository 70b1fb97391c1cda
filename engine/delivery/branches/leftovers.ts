import { lstatSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import type { Team } from "../../project/team.ts";
import { changeWorktrees, worktreeRoot } from "../../project/worktrees.ts";
import { removeFile, withAccessTo } from "../../system/files/write.ts";

export function setAsideFolder(team: Team): string {
  return join(worktreeRoot(team), "SetAside");
}

/** Moves what is at a task's path, and cannot be its worktree, to where its files are kept. Gives that folder. */
export async function setAside(team: Team, path: string): Promise<string> {
  mkdirSync(setAsideFolder(team), { recursive: true });
  const kept = mkdtempSync(join(setAsideFolder(team), `${basename(path)}-`));
  await withAccessTo(path, async () => renameSync(path, kept));
  await changeWorktrees(team, ["remove", "--force", "--force", path]).catch(() => {});
  if (lstatSync(join(kept, ".git"), { throwIfNoEntry: false })?.isFile()) removeFile(join(kept, ".git"));
  return kept;
}
