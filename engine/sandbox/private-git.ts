import { constants, copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { listNames, readText, unlessMissing } from "../system/files/read.ts";
import { inFolderOf } from "../system/files/write.ts";
import { cryptKeysOf } from "../system/git/checkout.ts";
import { git } from "../system/git/git.ts";
import { gitDirOf, type Project } from "../system/git/locate.ts";
import { currentBranch, findRevision } from "../system/git/revisions.ts";

/**
 * No box writes the user's repository. Each has one of its own for its checkout, which borrows the user's objects to
 * read, so stashes, branches and `git config` all work there and harm nothing. Only commits of a task's branch come out.
 */

/** What says how the checkout stands, in its own folder and in the repository's. */
const OWN_FILES = /^(index|sharedindex\.\w+|MERGE_(HEAD|MSG|MODE))$/;
const COMMON_FILES = ["shallow", "info/exclude", "info/attributes"];

export interface Head {
  commit: string;
  branch?: string;
}

/** The folders of the user's repository that a box reads: not its config, which may hold a token, nor the team's part. */
export function borrowedFolders(project: Project): string[] {
  const { gitDir } = project;
  const objects = join(gitDir, "objects");
  return [
    ...withAlternates(objects),
    join(gitDir, "hooks"),
    join(gitDir, "lfs", "objects"),
    cryptKeysOf(project) ?? [],
  ].flat();
}

/** Git follows them five deep. */
function withAlternates(objects: string, depth = 0): string[] {
  const lines = depth > 5 ? [] : (readText(join(objects, "info", "alternates"))?.match(/^[^#\n].*/gm) ?? []);
  return [objects, ...lines.flatMap((line) => withAlternates(resolve(objects, line), depth + 1))];
}

/** Fills the new folder `dir` from the checkout as the user's repository knows it. */
export async function makePrivateGit(project: Project, checkout: string, dir: string, config: string): Promise<Head> {
  const own = gitDirOf(checkout) ?? "";
  const listing = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"];
  const [refs, head, branch] = await Promise.all([
    git(project.root, listing),
    findRevision(checkout, "HEAD"),
    currentBranch(checkout, { outside: true }),
  ]);
  const commit = head?.commit ?? "";
  const put = (name: string, text: string): void =>
    inFolderOf(join(dir, name), () => writeFileSync(join(dir, name), text));
  const copy = (from: string, name: string): unknown =>
    unlessMissing(() => copyFileSync(join(from, name), join(dir, name), constants.COPYFILE_FICLONE));
  for (const name of ["refs/heads", "info"]) mkdirSync(join(dir, name), { recursive: true });
  put("objects/info/alternates", `${join(project.gitDir, "objects")}\n`);
  put("config", config);
  put("packed-refs", refs && `${refs}\n`);
  put("HEAD", branch ? `ref: refs/heads/${branch}\n` : `${commit}\n`);
  if (branch) put(`refs/heads/${branch}`, `${commit}\n`);
  symlinkSync(join(project.gitDir, "hooks"), join(dir, "hooks"));
  const keys = cryptKeysOf(project);
  if (keys) symlinkSync(keys, join(dir, "git-crypt"));
  for (const name of [...listNames(own).filter((each) => OWN_FILES.test(each)), "info/sparse-checkout"])
    copy(own, name);
  for (const name of COMMON_FILES) copy(project.gitDir, name);
  return { commit, branch };
}

/** A task's private repository outlasts its runs, with any stash or unfinished merge, and goes with its worktree. */
export function lastingGitOf(checkout: string): { dir: string; record: string } {
  const own = gitDirOf(checkout) ?? dirname(checkout);
  return { dir: join(own, "TeamworkBox"), record: join(own, "TeamworkBox.json") };
}
