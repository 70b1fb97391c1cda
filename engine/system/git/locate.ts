import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { cannotAnswer } from "../../failure.ts";
import { readText, realPath, unlessMissing } from "../files/read.ts";

export interface Project {
  /** The main checkout, which holds the team tree. */
  root: string;
  /** Git's common directory. */
  gitDir: string;
  /** The checkout that the command was given in: the root, or a linked worktree. */
  checkout: string;
  /** The folder that the command was given in. */
  folder: string;
}

/** Where git's directory is not the `.git` of a checkout, this file in it leads to the checkout that has the teams. */
export function rootPointer(gitDir: string): string {
  return join(gitDir, "Teamwork", "Root");
}

/** The checkout's own git directory. */
export function gitDirOf(checkout: string): string | undefined {
  const link = join(checkout, ".git");
  const found = unlessMissing(() => lstatSync(link, { throwIfNoEntry: false }));
  const dotGit = found?.isSymbolicLink() ? realPath(link) : link;
  const stat = dotGit === link ? found : statSync(dotGit, { throwIfNoEntry: false });
  if (!stat) return undefined;
  // Git looks past a `.git` folder that is not a repository, such as the empty one that a sandbox can leave.
  if (stat.isDirectory()) return lstatSync(join(dotGit, "HEAD"), { throwIfNoEntry: false }) && dotGit;
  return realPath(resolve(checkout, readText(dotGit)?.replace(/^gitdir: |\s+$/g, "") ?? ""));
}

export function indexFileOf(checkout: string): string {
  return join(gitDirOf(checkout) ?? checkout, "index");
}

/** The directory that a checkout shares with the repository's others. */
export function commonDirOf(own: string): string {
  return resolve(own, readText(join(own, "commondir"))?.trim() ?? ".");
}

/** Whether the disk takes names in any letter case, as macOS's does. */
export function foldsCase(checkout: string): boolean {
  return existsSync(join(checkout, ".GIT"));
}

export function realFolder(path: string): string {
  const real = unlessMissing(() => realpathSync.native(path));
  if (real === undefined) throw cannotAnswer("no-folder", `There is no folder ${path}.`, "Check --project.");
  return real;
}

function rootOf(checkout: string, own: string, gitDir: string): string {
  const pointer = readText(rootPointer(gitDir));
  if (pointer === undefined) return basename(gitDir) === ".git" && own !== gitDir ? dirname(gitDir) : checkout;
  const named = resolve(gitDir, pointer);
  const its = gitDirOf(named);
  if (its !== undefined && commonDirOf(its) === gitDir) return named;
  if (own === gitDir && hasIndex(own)) return checkout;
  throw cannotAnswer(
    "root-gone",
    `The teams of this repository were in the checkout ${named}, which is gone. Their ledgers are safe in ${gitDir}.`,
    "Run `teamwork init` in the checkout that is to have them, and then `teamwork ledger restore`. If it was only moved, run `git worktree repair` there first.",
  );
}

/** Git writes it last, so a checkout that has none was never finished. Nor has a bare repository one. */
export function hasIndex(own: string): boolean {
  return existsSync(join(own, "index"));
}

/** The checkout that a folder is in, with its own and its common directory. */
export function checkoutAround(folder: string): { checkout: string; own: string; gitDir: string } | undefined {
  for (let checkout = folder; ; checkout = dirname(checkout)) {
    const own = gitDirOf(checkout);
    if (own === join(checkout, ".git")) return { checkout, own, gitDir: own };
    if (own !== undefined) {
      if (existsSync(own)) return { checkout, own, gitDir: commonDirOf(own) };
      const message = `${checkout} belongs to a repository that is no longer at ${own}.`;
      throw cannotAnswer("project-moved", message, "Run `git worktree repair` in the project's new folder.");
    }
    if (dirname(checkout) === checkout) return undefined;
  }
}

/** Finds the repository without the cost of starting git, which `init` has asked about its layout. */
export function locateProject(start: string): Project | undefined {
  const folder = realFolder(start);
  const found = checkoutAround(folder);
  if (!found) return undefined;
  const { checkout, own, gitDir } = found;
  const root = rootOf(checkout, own, gitDir);
  // The folder that holds a bare repository and its worktrees is not a checkout itself.
  return { root, gitDir, checkout: root !== checkout && own === gitDir && !hasIndex(own) ? root : checkout, folder };
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}
