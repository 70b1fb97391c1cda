import { existsSync, lstatSync, readdirSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { errorMessage, refusal } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import { commit } from "../../project/commit.ts";
import type { Team } from "../../project/team.ts";
import { changeWorktrees, checkoutsOn, isUsableWorktree } from "../../project/worktrees.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { withAccessTo } from "../../system/files/write.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { branchTip, findRevision } from "../../system/git/revisions.ts";
import { keptFilesText } from "../../team/report/kept-files.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { isOwnWorktree, type Task } from "../../team/tasks/task.ts";
import { ENGINE } from "../../team/turn.ts";
import { discardWorktree, shelfOf } from "../spares/shelf.ts";
import { setAside } from "./leftovers.ts";
import { archiveRef, branchOf } from "./names.ts";
import { ignoredFilesIn, ownWorktreePath, uncommittedIn } from "./worktree.ts";

/** Build output is kept too, up to this size: a lane may have put its own notes in such a folder. */
const MOST_BUILT_BYTES = 5 * MIB;

/** It stops at the limit, since a landing would otherwise wait for a walk through all of a large build. */
function isSmall(top: string): boolean {
  let left = MOST_BUILT_BYTES;
  const fits = (path: string): boolean => {
    const stat = lstatSync(path);
    if (stat.isDirectory()) return readdirSync(path).every((name) => fits(join(path, name)));
    left -= stat.isFile() ? stat.size : 0;
    return left >= 0;
  };
  return fits(top);
}

/** Git would delete what it ignores along with the worktree. That is kept where `git clean` cannot reach. */
export async function saveIgnored(team: Team, task: string, worktree: string): Promise<string | undefined> {
  const { built, written } = await ignoredFilesIn(worktree);
  const keptAt = join(team.paths.kept, "Ignored", task);
  const small = built.filter((path) => isSmall(join(worktree, path)));
  const isPlain = (from: string): boolean =>
    [lstatSync(from)].some((stat) => stat.isFile() || stat.isDirectory() || stat.isSymbolicLink());
  for (const path of [...written, ...small])
    await cp(join(worktree, path), join(keptAt, path), { recursive: true, verbatimSymlinks: true, filter: isPlain });
  if (written.length + built.length === 0) return undefined;
  const kept = { type: "files.kept", task, paths: written.slice(0, 20), built: built.slice(0, 20), keptAt } as const;
  await commit(team, { by: ENGINE }, () => [kept]);
  return keptFilesText(kept);
}

/** Whether a worktree holds anything that is kept nowhere else. That of a report which was accepted is only scratch. */
async function holdsWork({ state }: Team, id: string, worktree: string): Promise<boolean> {
  const task = replayTask(state, id);
  if (task?.status !== "done" || task.mergeCommit) return (await uncommittedIn(worktree)).length > 0;
  const submitted = task.submission?.artifacts?.map(({ path }) => path);
  return !task.report && (await uncommittedIn(worktree, submitted)).length > 0;
}

/** Takes the branch out of any checkout. Returns a checkout that had to stay because it holds uncommitted work. */
async function vacate(team: Team, task: string): Promise<{ free: boolean; kept?: string; note?: string }> {
  const branch = branchOf(team, task);
  const [{ path, busyWith } = { path: undefined }] = await checkoutsOn(team.project, branch);
  if (busyWith) return { free: false, kept: path };
  if (path === undefined) {
    // A worktree whose folder was deleted would still pin its registration.
    const gone = ownWorktreePath(team, task);
    if (!existsSync(gone)) await changeWorktrees(team, ["remove", "--force", gone]).catch(() => {});
    return { free: true };
  }
  if (!(await isUsableWorktree(team, path)))
    return isOwnWorktree(path, task) ? { free: true, kept: await setAside(team, path) } : { free: false, kept: path };
  if (!isOwnWorktree(path, task)) {
    const back = await tryGit(path, ["switch", "--quiet", "--no-overwrite-ignore", team.base.name]);
    if (back.ok) return { free: true };
  } else if (!(await holdsWork(team, task, path))) {
    const note = await withAccessTo(path, () => saveIgnored(team, task, path));
    await discardWorktree(shelfOf(team), path);
    return { free: true, note };
  }
  return { free: (await tryGit(path, ["switch", "--quiet", "--detach"])).ok, kept: path };
}

/**
 * Removes the branch and worktree of a landed task, unless they hold anything that did not land; says what was kept.
 * The task has landed either way, so trouble here is only reported. The lander and a settling writer may both come.
 */
export function retireBranch(team: Team, task: string, landed: string): Promise<string | undefined> {
  return withLock([team.paths.lock(`Retire${task}`)], PATIENT_MS, () => removeLanded(team, task, landed)).catch(
    (error) => `Its branch is kept: ${errorMessage(error)} Run \`teamwork branch archive ${task}\`.`,
  );
}

async function removeLanded(team: Team, task: string, landed: string): Promise<string | undefined> {
  const { root } = team.project;
  const branch = branchOf(team, task);
  const tip = await branchTip(root, branch);
  if (!tip) return undefined;
  if (tip.commit !== landed) return `The branch ${branch} is kept: it has commits that did not land.`;
  const { free, kept, note } = await vacate(team, task);
  if (free) await tryGit(root, ["update-ref", "-d", `refs/heads/${branch}`, landed]);
  return kept ? `${kept} is kept: it has uncommitted changes.` : note;
}

/** For a task that was accepted with no commit. Its branch is archived only if it has commits of its own. */
export async function retireUnlanded(team: Team, { id, forks }: Task): Promise<string | undefined> {
  const tip = await branchTip(team.project.root, branchOf(team, id));
  if (tip && forks?.includes(tip.commit)) return retireBranch(team, id, tip.commit);
  return (await archiveBranch(team, id))?.note;
}

export interface Archived {
  ref: string;
  commit: string;
  kept?: string;
  /** What became of the files that git ignored in its worktree. */
  note?: string;
}

/** Moves a closed task's branch to a ref that keeps its commits and is not a branch. */
export async function archiveBranch(team: Team, task: string): Promise<Archived | undefined> {
  const { root } = team.project;
  const branch = branchOf(team, task);
  const tip = await branchTip(root, branch);
  if (!tip) return undefined;
  const first = archiveRef(team, task);
  const taken = await findRevision(root, first);
  const ref = !taken || taken.commit === tip.commit ? first : `${first}-${tip.commit.slice(0, 8)}`;
  await git(root, ["update-ref", ref, tip.commit]);
  const { free, kept, note } = await vacate(team, task);
  if (!free)
    throw refusal(
      "branch-in-use",
      `${branch} is in use in ${kept}.`,
      `Finish or abort the merge or rebase there, then run \`teamwork branch archive ${task}\`.`,
    );
  await git(root, ["update-ref", "-d", `refs/heads/${branch}`, tip.commit]);
  return { ref, commit: tip.commit, kept, note };
}
