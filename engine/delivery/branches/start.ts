import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { checkoutsOf, isUsableWorktree } from "../../project/worktrees.ts";
import { expandHome } from "../../system/files/home.ts";
import { conflictsIn, statusOf } from "../../system/git/changes.ts";
import { missingIdentity } from "../../system/git/commit.ts";
import { git, scratchIdentity, tryGit } from "../../system/git/git.ts";
import {
  branchTip,
  changeOrigin,
  findRevision,
  isAncestor,
  type Revision,
  scratchCommit,
} from "../../system/git/revisions.ts";
import { fillSubmodules } from "../../system/git/submodules.ts";
import { decideSynced } from "../../team/review/submit.ts";
import { decideStart, requireInCharge } from "../../team/tasks/claims.ts";
import { stackedOn } from "../../team/tasks/deps.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { isOwnWorktree, type Task } from "../../team/tasks/task.ts";
import { requireHolder } from "../../team/tasks/transitions.ts";
import { some } from "../../text.ts";
import { setupFailure, withCleanCheckout } from "../checks/clean-checkout.ts";
import { manifestsIn } from "../checks/manifests.ts";
import { fillIn, planSetup, preparationOf, setUp } from "../checks/setup.ts";
import { restockLater } from "../spares/restock.ts";
import { setUpWarm } from "../spares/setup.ts";
import { shelfOf } from "../spares/shelf.ts";
import { spareWorktrees, takeWorktree } from "../spares/worktrees.ts";
import { branchOf, taskTip } from "./names.ts";
import { ownWorktreePath, uncommittedIn, worktreeOf } from "./worktree.ts";

/** Claims the task if need be, and gives it a branch and a worktree that is set up. It is safe to repeat. */
export async function startBranch(caller: Session, id: string, lane: string, here: boolean): Promise<void> {
  const session = caller.forTask(id);
  const { team } = session;
  const { root, checkout } = team.project;
  let base = await session.base.tip();
  decideStart(session.turn(), id, lane);
  const branch = branchOf(team, id);
  if (here) await requireFreeToSwitch(session, id, branch);
  await session.commit((turn) => decideStart(turn, id, lane));
  if (team.isShared()) {
    await (await import("../shared/share.ts")).takeBranch(team, id, (rule) => session.commit(rule));
    base = await session.base.tip();
  }

  const task = findOpenTask(session.state, id);
  const recorded = task.worktree === undefined ? undefined : expandHome(task.worktree);
  const usable = recorded !== undefined && (await isUsableWorktree(team, recorded));
  let fork: string | undefined;
  if (!(await branchTip(root, branch))) {
    // A branch that was deleted under a submission comes back at the pinned commit.
    fork = task.submission?.commit === undefined ? await upstreamOf(session, task, base) : undefined;
    await createBranch(root, branch, fork ?? task.submission?.commit ?? "");
  }
  const existing = checkoutsOf(team.project).find((each) => each.branch === branch || each.busyWith === branch)?.path;
  const worktree =
    existing ?? (here ? checkout : usable && isOwnWorktree(recorded, id) ? recorded : ownWorktreePath(team, id));
  const isThere =
    existing !== undefined ||
    ((here || worktree === recorded || team.machine) && (await isUsableWorktree(team, worktree)));
  if (!isThere) await giveWorktree(session, worktree, { ...task, branch });
  else if (existing === undefined) await git(worktree, ["switch", "--quiet", "--no-overwrite-ignore", branch]);

  await session.commit(({ state }) => {
    requireHolder(findOpenTask(state, id), lane);
    return fork === undefined && worktree === recorded
      ? []
      : [{ type: "task.branched", task: id, branch, worktree, fork }];
  });
  await requireSetUp(session, id, worktree, { isUnused: !isThere });
  if (!isThere) await restockLater(session);
}

async function giveWorktree(session: Session, path: string, task: Task & { branch: string }): Promise<void> {
  const shelf = shelfOf(session.team);
  const { commit, tree } = await taskTip(shelf.project.root, task);
  // The next task may start as soon as this one has, so its files are written alongside.
  if (spareWorktrees(shelf).length === 0) await restockLater(session);
  // The set-up will want the manifests, and in a large tree listing them takes as long as taking a spare.
  await Promise.all([takeWorktree(shelf, path, task.branch, commit), manifestsIn(shelf.project.root, tree)]);
}

async function createBranch(root: string, branch: string, commit: string): Promise<void> {
  try {
    await git(root, ["update-ref", `refs/heads/${branch}`, commit, ""]);
  } catch (error) {
    const [prefix = ""] = branch.split("/");
    if (!(await branchTip(root, prefix))) throw error;
    const hint = `Rename yours with \`git branch -m ${prefix} ${prefix}-work\`, then run this again.`;
    throw refusal("branch-in-the-way", `git cannot keep ${branch} beside your branch ${prefix}.`, hint);
  }
}

/** Brings a task's worktree up to its lockfiles, and says whether that took a set-up. The user's own checkout is the user's to set up. */
export async function requireSetUp(
  session: Session,
  id: string,
  worktree: string,
  { again = false, isUnused = false } = {},
): Promise<boolean> {
  if (!isOwnWorktree(worktree, id)) return false;
  const place = { path: worktree, ...(await findRevision(worktree, "HEAD")) };
  await fillIn(session.team, worktree);
  const plan = await planSetup(session.team, place.tree);
  if (!again && preparationOf(worktree)?.key === plan.key) return false;
  const failed = await (isUnused ? setUpWarm : setUp)(session, place, plan, id);
  if (failed) throw setupFailure(failed);
  return true;
}

async function requireFreeToSwitch(session: Session, id: string, branch: string): Promise<void> {
  const { project } = session.team;
  if (checkoutsOf(project).some((each) => each.branch === branch)) return;
  const elsewhere = `Leave out --here, to give ${id} a worktree of its own.`;
  const other = session.taskHere();
  if (other && other.id !== id)
    throw refusal("checkout-in-use", `This checkout is the worktree of ${other.id}.`, elsewhere);
  const dirty = (await statusOf(project.checkout, ["--untracked-files=no"])).map(({ path }) => path);
  if (dirty.length > 0)
    throw refusal("dirty-checkout", `This checkout has uncommitted changes: ${some(dirty)}.`, elsewhere);
}

/** What a task builds on: the base, or the submitted commits of the tasks that it waits for only until review. */
async function upstreamOf(session: Session, task: Task, base: Revision): Promise<string> {
  const { root } = session.team.project;
  if (task.merges) {
    const fork = task.forks?.at(-1);
    if (fork && (await isAncestor(root, base.commit, fork))) return fork;
    return (await import("../briefs/keep-up.ts")).conflictedMerge(session, base, task.merges.commit);
  }
  const under = stackedOn(session.state.tasks, task).flatMap((each) => each.submission?.commit ?? []);
  const [first] = under;
  if (first === undefined) return base.commit;
  const waitsOnNothingElse = task.deps.length === 1 && task.branch === undefined;
  if (under.length === 1 && (waitsOnNothingElse || (await isAncestor(root, base.commit, first)))) return first;
  return withCleanCheckout(session, base, async ({ path }) => {
    for (const commit of under) {
      const merged = await tryGit(
        path,
        ["merge", "--quiet", "--ff", "--no-gpg-sign", "-m", `Start of ${task.id}`, commit],
        { env: scratchIdentity() },
      );
      if (merged.ok) continue;
      const message = `The work that ${task.id} builds on conflicts with the base or with itself.`;
      throw refusal("conflict", message, "Wait for it to land, then run this again.").with({ detail: merged.output });
    }
    return git(path, ["rev-parse", "HEAD"]);
  });
}

/** Merges the base into the task's branch. A conflict is left in the worktree for its holder to resolve. */
export async function syncBranch(caller: Session, id: string): Promise<{ changed: boolean }> {
  const session = caller.forTask(id);
  const { team, base } = session;
  const task = findOpenTask(session.state, id);
  requireInCharge(session.turn(), task);
  const worktree = await worktreeOf(team, task);
  const dirty = await uncommittedIn(worktree);
  if (dirty.length > 0)
    throw refusal(
      "dirty-worktree",
      `The worktree of ${id} has uncommitted changes: ${some(dirty)}.`,
      "Commit them first.",
    );
  const upstream = await upstreamOf(session, task, await base.tip());
  const tip = await git(worktree, ["rev-parse", "HEAD"]);
  const origin = await changeOrigin(worktree, upstream, tip, task.forks ?? []);
  if (origin === upstream && (await isAncestor(worktree, upstream, tip))) return { changed: false };
  const noIdentity = await missingIdentity(worktree);
  if (noIdentity) throw noIdentity;

  // Where the branch began from something that the base does not hold, that must still be the merge's base.
  const direct = await isAncestor(worktree, origin, upstream);
  const fork = direct
    ? upstream
    : await scratchCommit(worktree, `${upstream}^{tree}`, [upstream, origin], `Update to ${base.name}`);
  await session.commit((turn) => decideSynced(turn, id, fork));
  const merged = await tryGit(worktree, [
    "merge",
    "--quiet",
    "--ff",
    "--no-squash",
    "--commit",
    "-m",
    `Merge ${base.name} into ${id}`,
    fork,
  ]);
  if (!merged.ok) {
    const conflicts = await conflictsIn(worktree);
    if (conflicts.length === 0) {
      const hint = `Clear what git reports in ${worktree}, then run this again.`;
      throw refusal("merge-failed", `git could not merge ${base.name} into ${id}.`, hint).with({
        detail: merged.output,
      });
    }
    const hint = `Resolve it in ${worktree}, then run \`git add\` and \`git commit --no-edit\` there.`;
    throw refusal("conflict", `${id} conflicts with ${base.name}: ${some(conflicts, 10)}.`, hint);
  }
  // The worktree was clean, so its submodules hold nothing to lose, and the merge may have moved them.
  if (isOwnWorktree(worktree, id)) await fillSubmodules(team.project.root, worktree, "follow");
  await requireSetUp(session, id, worktree);
  return { changed: true };
}
