import { appendFileSync, existsSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { symlinksOf } from "../../project/symlinks.ts";
import type { Team } from "../../project/team.ts";
import { requireInside } from "../../system/files/inside.ts";
import { inFolderOf, removeFile } from "../../system/files/write.ts";
import { ignorePattern } from "../../system/git/changes.ts";
import { gitList, tryGit } from "../../system/git/git.ts";
import { isInside } from "../../system/git/locate.ts";
import { oneLine, some } from "../../text.ts";

export async function linkFiles(team: Team, checkout: string): Promise<void> {
  const { project } = team;
  for (const path of (await symlinksOf(team)).paths) {
    const [source, link] = [join(project.root, path), join(checkout, path)];
    if (!existsSync(source) || existsSync(link)) continue;
    requireInside(checkout, link);
    // A link made before the project was moved leads nowhere.
    removeFile(link);
    inFolderOf(link, () => symlinkSync(source, link));
    if ((await tryGit(checkout, ["check-ignore", "-q", "--", path])).ok) continue;
    // Git has no ignore file for one worktree alone, and this is the one that is never committed.
    const exclude = join(project.gitDir, "info", "exclude");
    inFolderOf(exclude, () =>
      appendFileSync(exclude, `\n# Linked into worktrees by teamwork\n${ignorePattern(path)}\n`),
    );
  }
}

/** A folder that is ignored whole is one entry, which ends in a slash. */
export function ignoredIn(checkout: string): Promise<string[]> {
  return gitList(checkout, ["ls-files", "-z", "-oi", "--exclude-standard", "--directory"]);
}

/**
 * Says which of the user's ignored `.env` files no checkout has, and which globs link nothing. Such files hold secrets,
 * so only the person links them.
 */
export async function unlinkedEnvNotes(team: Team): Promise<string[]> {
  const { root } = team.project;
  const [ignored, { paths, unmatched }] = await Promise.all([ignoredIn(root), symlinksOf(team)]);
  const files = ignored
    .filter((path) => /(^|\/)\.env(?![^/]*(example|sample|template|dist))[^/]*$/i.test(path))
    .filter((path) => !paths.some((link) => isInside(resolve(root, link), join(root, path))));
  return [
    files.length > 0 &&
      `Git ignores ${oneLine(some(files), 200)}, which teamwork's checkouts therefore lack. If checks need such a file, name it in Worktree.Symlinks in Settings.json; lanes can then read it.`,
    unmatched.length > 0 &&
      `No untracked file matches ${oneLine(some(unmatched), 200)}, so that links nothing. Correct Worktree.Symlinks in Settings.json.`,
  ].filter((note) => note !== false);
}
