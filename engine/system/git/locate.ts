import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { cannotAnswer } from "../../failure.ts";
import { readText, unlessMissing } from "../files/read.ts";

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

/** Where git's directory does not lie in the main checkout, this file in it says which checkout has the teams. */
export function rootPointer(gitDir: string): string {
  return join(gitDir, "Teamwork", "Root");
}

/** The checkout's own git directory. */
export function gitDirOf(checkout: string): string | undefined {
  const dotGit = join(checkout, ".git");
  const stat = unlessMissing(() => statSync(dotGit, { throwIfNoEntry: false }));
  if (!stat) return undefined;
  // Git looks past a `.git` folder that is not a repository, such as the empty one that a sandbox can leave.
  if (stat.isDirectory()) return existsSync(join(dotGit, "HEAD")) ? dotGit : undefined;
  return resolve(checkout, readText(dotGit)?.replace(/^gitdir: |\s+$/g, "") ?? "");
}

export function realFolder(path: string): string {
  const real = unlessMissing(() => realpathSync.native(path));
  if (real === undefined) throw cannotAnswer("no-folder", `There is no folder ${path}.`, "Check --project.");
  return real;
}

/** Finds the repository as git would, without the cost of starting it. */
export function locateProject(start: string): Project | undefined {
  const folder = realFolder(start);
  for (let checkout = folder; ; checkout = dirname(checkout)) {
    const own = gitDirOf(checkout);
    if (own !== undefined) {
      const common = own === join(checkout, ".git") ? undefined : readText(join(own, "commondir"))?.trim();
      if (own !== join(checkout, ".git") && common === undefined && !existsSync(own)) {
        const message = `${checkout} belongs to a repository that is no longer at ${own}.`;
        throw cannotAnswer("project-moved", message, "Run `git worktree repair` in the project's new folder.");
      }
      const gitDir = common ? resolve(own, common) : own;
      const root = basename(gitDir) === ".git" ? dirname(gitDir) : (readText(rootPointer(gitDir)) ?? checkout);
      return { root, gitDir, checkout, folder };
    }
    if (dirname(checkout) === checkout) return undefined;
  }
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}
