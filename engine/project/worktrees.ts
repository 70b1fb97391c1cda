import { existsSync, mkdirSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { sha256 } from "../digest.ts";
import { cannotAnswer, refusal } from "../failure.ts";
import { PATIENT_MS, withLock } from "../system/files/lock.ts";
import { listNames, readText, realPath } from "../system/files/read.ts";
import { removeFile, removeTree, replaceFile } from "../system/files/write.ts";
import { fillWorktree } from "../system/git/checkout.ts";
import { git } from "../system/git/git.ts";
import { foldsCase, gitDirOf, hasIndex, isInside, type Project } from "../system/git/locate.ts";
import { branchIn } from "../system/git/revisions.ts";
import { short } from "../text.ts";
import type { Team } from "./team.ts";

export function stateFolder(env: NodeJS.ProcessEnv): string {
  return join(env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "Teamwork");
}

/** It holds the board's token, and no box is shown it. */
export function boardFolder(env: NodeJS.ProcessEnv): string {
  return join(stateFolder(env), "Board");
}

/** Outside the project, where Node cannot resolve the main checkout's packages and its test runner does not look. */
export function worktreeRoot({ settings, project, name, state }: Team): string {
  const configured = settings.Worktree.Root.replace(/^~(?=\/|$)/, homedir());
  const root = realPath(configured === "" ? stateFolder(process.env) : resolve(project.root, configured));
  if (configured !== "" && isInside(project.root, root)) {
    throw cannotAnswer(
      "bad-settings",
      `Settings.json: Worktree.Root is ${root}, inside the project.`,
      "Name a folder outside it.",
    );
  }
  // A copy of the project has the same ledger id, and must not share these.
  return join(root, `${name}-${short(sha256(state.origin.ledgerId + project.gitDir))}`);
}

/** Holds the tasks' worktrees. */
export function tasksFolder(team: Team): string {
  return join(worktreeRoot(team), "Tasks");
}

/** Holds the engine's own checkouts, in which nobody works. */
export function checkoutsFolder(team: Team): string {
  return join(worktreeRoot(team), "Checkouts");
}

export interface Checkout {
  path: string;
  branch?: string;
  /** The branch is being rebased here, so HEAD does not name it. */
  busyWith?: string;
}

/** As much of a team as it takes to add and remove worktrees. */
export type Repository = Pick<Team, "project" | "paths">;

/** The worktrees that git has a record of, whether or not their folders are there. */
export function registeredIn({ gitDir }: Project): { own: string; path: string }[] {
  return listNames(join(gitDir, "worktrees")).map((name) => {
    const own = join(gitDir, "worktrees", name);
    return { own, path: dirname(resolve(own, readText(join(own, "gitdir"))?.trim() ?? "gone/.git")) };
  });
}

/** Every checkout of the repository. `git worktree list` shows no rebase, and guesses where the main one is. */
export function checkoutsOf(project: Project): Promise<Checkout[]> {
  const { gitDir, root } = project;
  const beside = basename(gitDir) === ".git" && hasIndex(gitDir) ? dirname(gitDir) : root;
  const main = [root, beside].find((path) => gitDirOf(path) === gitDir);
  return Promise.all(
    [...(main ? [{ own: gitDir, path: main }] : []), ...registeredIn(project)]
      .filter(({ path }) => {
        // A copy of a project lists the original's worktrees too. One whose link is broken belongs to a moved project.
        const link = gitDirOf(path);
        return link !== undefined && (isInside(gitDir, link) || !existsSync(link));
      })
      .map(async ({ own, path }) => {
        const rebased = ["rebase-merge", "rebase-apply"].map((folder) => readText(join(own, folder, "head-name")));
        return { path, branch: await branchIn(own), busyWith: rebased.join("\n").match(/refs\/heads\/(.+)/)?.[1] };
      }),
  );
}

/** Those that have the branch, or are rebasing it. On a disk that folds case, git takes any spelling of its name. */
export async function checkoutsOn(project: Project, name: string): Promise<Checkout[]> {
  const spelling = (each = ""): string => (foldsCase(project.root) ? each.toLowerCase() : each);
  const isIt = (each?: string): boolean => each !== undefined && spelling(each) === spelling(name);
  return (await checkoutsOf(project)).flatMap(({ path, branch, busyWith }): Checkout | [] => {
    if (isIt(busyWith)) return { path, busyWith };
    return isIt(branch) ? { path, branch } : [];
  });
}

/** Git can trip over a worktree that another git is halfway through adding, so these take turns. */
export function changeWorktrees(team: Repository, args: readonly string[]): Promise<string> {
  return withLock([team.paths.lock("Worktrees")], PATIENT_MS, () => git(team.project.root, ["worktree", ...args]));
}

/** Makes a detached worktree, whole or not at all. */
export async function addWorktree(team: Repository, path: string, commit: string): Promise<void> {
  // These take over the record of one whose folder was deleted, or that a kill left locked, but only if its parent is there.
  mkdirSync(dirname(path), { recursive: true });
  await changeWorktrees(team, ["add", "--force", "--force", "--no-checkout", "--quiet", "--", path, commit]);
  await fillWorktree(team.project, path).catch(async (error) => {
    await removeWorktree(team, path);
    throw error;
  });
}

/** For one that holds nobody's work. Git by itself gives up at a read-only folder, as Go's packages are. */
export async function removeWorktree(team: Repository, path: string): Promise<void> {
  await removeTree(path);
  await changeWorktrees(team, ["remove", "--force", "--force", path]);
}

/**
 * Makes a detached worktree the branch's, at another path. The rename comes last, so nothing is at that path until all
 * is. `git worktree move` renames first, and would move it into a folder that is in the way.
 */
export function placeWorktree(
  { project, paths }: Repository,
  from: string,
  path: string,
  branch: string,
): Promise<void> {
  const own = gitDirOf(from) ?? from;
  return withLock([paths.lock("Worktrees")], PATIENT_MS, async () => {
    if (listNames(path).length > 0)
      throw refusal(
        "worktree-in-the-way",
        `${path} is there already.`,
        "Run this again. If it is still in the way, move it elsewhere.",
      );
    mkdirSync(dirname(path), { recursive: true });
    // Git still has a record where the folder was deleted, or where this was cut off.
    for (const left of registeredIn(project)) if (left.path === path) await removeTree(left.own);
    replaceFile(join(own, "gitdir"), `${join(path, ".git")}\n`);
    await git(from, ["symbolic-ref", "HEAD", `refs/heads/${branch}`], { outside: true });
    // These tell of the commit that it was made at, which is nothing to the branch.
    for (const name of ["ORIG_HEAD", "logs/HEAD"]) removeFile(join(own, name));
    renameSync(from, path);
  });
}

/** Whether the folder is a finished checkout of this project, after mending its link if the project was moved. */
export async function isUsableWorktree(team: Team, path: string): Promise<boolean> {
  const own = gitDirOf(path);
  if (own === undefined) return false;
  if (!existsSync(own)) await changeWorktrees(team, ["repair", path]).catch(() => {});
  const mended = gitDirOf(path) ?? "";
  return isInside(team.project.gitDir, mended) && hasIndex(mended);
}
