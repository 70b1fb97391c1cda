import { lstatSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { refusal } from "../../failure.ts";
import type { Team } from "../../project/team.ts";
import { isUsableWorktree, tasksFolder } from "../../project/worktrees.ts";
import { expandHome } from "../../system/files/home.ts";
import { statusOf, unhideEdits, workingRevision } from "../../system/git/changes.ts";
import { isInside } from "../../system/git/locate.ts";
import { currentBranch, type Revision } from "../../system/git/revisions.ts";
import { isInstalled } from "../../team/gates/installed.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { isOwnWorktree, type Task } from "../../team/tasks/task.ts";
import { preparationOf, setupOutput } from "../checks/setup.ts";
import { noBranch, startHint } from "./names.ts";

export function ownWorktreePath(team: Team, task: string): string {
  return join(tasksFolder(team), task);
}

/** The task's worktree, which must exist and be on the task's branch. */
export async function worktreeOf(team: Team, task: Task): Promise<string> {
  if (!task.branch || !task.worktree) throw noBranch(task);
  const path = expandHome(task.worktree);
  if (!(await isUsableWorktree(team, path)))
    throw refusal("no-worktree", `The worktree of ${task.id} is gone from ${path}.`, startHint(task));
  if ((await currentBranch(path)) === task.branch) return path;
  const hint = `Finish any rebase there, and run \`git switch ${task.branch}\`.`;
  throw refusal("off-branch", `The worktree of ${task.id}, ${path}, is not on the task's branch.`, hint);
}

/** A task's worktree, or else the current checkout, as it stands; nothing where that has no commit yet. */
export async function workingCopyOf(team: Team, id: string | undefined): Promise<Revision | undefined> {
  return workingRevision(
    id === undefined ? team.project.checkout : await worktreeOf(team, findOpenTask(team.state, id)),
  );
}

/** Uncommitted work. What the set-up made is not work, even where it is not ignored; nor is an untracked artifact. */
export async function uncommittedIn(worktree: string, artifacts: readonly string[] = []): Promise<string[]> {
  // The user's own checkout is never removed, and may have such marks on purpose.
  if (isOwnWorktree(worktree, basename(worktree))) await unhideEdits(worktree);
  const made = setupOutput(worktree);
  const named = artifacts.map((path) => resolve(worktree, path)).filter((path) => isInside(worktree, path));
  const excluding = named.map((path) => `:(exclude,literal)${relative(worktree, path)}`);
  const [all, unnamed] = await Promise.all([
    statusOf(worktree),
    named.length > 0 ? statusOf(worktree, ["--untracked-files=all", "--", ...excluding]) : undefined,
  ]);
  const onlyArtifacts = (entry: string): boolean => unnamed?.every(({ path }) => !path.startsWith(entry)) ?? false;
  return all
    .filter(({ state, path }) => state !== "??" || !(made.includes(path) || onlyArtifacts(path)))
    .map(({ path }) => path);
}

/** What tools make by themselves, and would make again. */
const BUILT =
  /(^|\/)(dist|build|out|target|coverage|htmlcov|\.(next|nuxt|turbo|gradle|tox|nyc_output|cache|\w+_cache|hypothesis))\/$|\.(o|a|so|class|pyc|tsbuildinfo)$|(^|\/)\.(coverage|eslintcache|DS_Store)$/;

/** The files that git ignores in a worktree, but for what is installed or linked there. */
export async function ignoredFilesIn(worktree: string): Promise<{ built: string[]; written: string[] }> {
  const made = preparationOf(worktree)?.made ?? [];
  const ignored = (await statusOf(worktree, ["--ignored=matching"]))
    .flatMap(({ state, path }) => (state === "!!" && !made.includes(path) && !isInstalled(path) ? path : []))
    .filter((path) => !lstatSync(join(worktree, path), { throwIfNoEntry: false })?.isSymbolicLink());
  return { built: ignored.filter((path) => BUILT.test(path)), written: ignored.filter((path) => !BUILT.test(path)) };
}
