import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { checkoutsOn, isUsableWorktree } from "../../project/worktrees.ts";
import { expandHome } from "../../system/files/home.ts";
import { listNames } from "../../system/files/read.ts";
import { statusOf } from "../../system/git/changes.ts";
import { git, scratchIdentity, tryGit } from "../../system/git/git.ts";
import { branchTip, currentBranch, findRevision, isAncestor, type Revision } from "../../system/git/revisions.ts";
import { decideStart } from "../../team/tasks/claims.ts";
import { stackedOn } from "../../team/tasks/deps.ts";
import { findOpenTask, hasBranched } from "../../team/tasks/lookup.ts";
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
import { setAside } from "./leftovers.ts";
import { archiveRef, branchOf, taskTip } from "./names.ts";
import { archiveBranch } from "./retire.ts";
import { ownWorktreePath } from "./worktree.ts";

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
  const isFirst = !hasBranched(session.state, id);
  if (isFirst && (await branchTip(root, branch))) await clearLeftover(session, task, here);
  if (!(await branchTip(root, branch))) {
    // A branch that was deleted under a submission comes back at the pinned commit.
    fork = task.submission?.commit === undefined ? await upstreamOf(session, task, base) : undefined;
    await createBranch(root, branch, fork ?? task.submission?.commit ?? "");
  }
  const own = ownWorktreePath(team, id);
  const isForeign = async (): Promise<boolean> =>
    !(await isUsableWorktree(team, own)) || (isFirst && (await currentBranch(own)) !== branch);
  if (!here && listNames(own).length > 0 && (await isForeign()))
    session.caller.warn?.(`${own} was no whole worktree of ${id}. Its files are kept in ${await setAside(team, own)}.`);
  else if (!here && listNames(own).length > 0 && (await isLeftBehind(session, id, own)))
    session.caller.warn?.(`${id} has gone on elsewhere. What it left here is kept in ${await setAside(team, own)}.`);
  const existing = (await checkoutsOn(team.project, branch))[0]?.path;
  const worktree = existing ?? (here ? checkout : usable && isOwnWorktree(recorded, id) ? recorded : own);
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

/**
 * The task's name is on a branch that it never had, as after a team was removed or its ledger restored. That work is
 * nobody's here, so it is taken up only by `--here` in a checkout that has it.
 */
async function clearLeftover(session: Session, task: Task, here: boolean): Promise<void> {
  const { team, base } = session;
  const branch = branchOf(team, task.id);
  const [tip, upstream] = [
    await branchTip(team.project.root, branch),
    await upstreamOf(session, task, await base.tip()),
  ];
  // A start that was cut off, or is under way, has made it.
  if (!tip || tip.tree === (await findRevision(team.project.root, upstream))?.tree) return;
  const users = (await checkoutsOn(team.project, branch)).find(({ path }) => !isOwnWorktree(path, task.id));
  const left = `The branch ${branch} was there already`;
  if (users && here && users.path === team.project.checkout)
    return session.caller.warn?.(`${left}, and ${task.id} carries on from its commits.`);
  if (users) {
    const hint =
      "To carry on from its commits, run this there with --here. To start afresh, switch that checkout to another branch.";
    throw refusal("branch-left", `${left}, and is checked out in ${users.path}.`, hint);
  }
  const archived = await archiveBranch(team, task.id);
  if (!archived) return;
  await session.commit(() => [{ type: "branch.archived", task: task.id, ref: archived.ref, commit: archived.commit }]);
  session.caller.warn?.(`${left}, so ${task.id} starts afresh. The old commits are kept at ${archived.ref}.`);
}

/** Whether a worktree holds only what stayed uncommitted as its task went to another machine, and got further there. */
async function isLeftBehind({ team }: Session, id: string, worktree: string): Promise<boolean> {
  if (await currentBranch(worktree)) return false;
  const archive = archiveRef(team, id);
  const refs = [archive, `${archive}-*`, `refs/heads/${branchOf(team, id)}`];
  const atHead = await git(worktree, ["for-each-ref", "--points-at=HEAD", "--format=%(refname)", ...refs]);
  return atHead !== "" && !atHead.includes("refs/heads/");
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
  if ((await checkoutsOn(project, branch)).length > 0) return;
  const elsewhere = `Leave out --here, to give ${id} a worktree of its own.`;
  const other = session.taskHere();
  if (other && other.id !== id)
    throw refusal("checkout-in-use", `This checkout is the worktree of ${other.id}.`, elsewhere);
  const dirty = (await statusOf(project.checkout, ["--untracked-files=no"])).map(({ path }) => path);
  if (dirty.length > 0)
    throw refusal("dirty-checkout", `This checkout has uncommitted changes: ${some(dirty)}.`, elsewhere);
}

/** What a task builds on: the base, or the submitted commits of the tasks that it waits for only until review. */
export async function upstreamOf(session: Session, task: Task, base: Revision): Promise<string> {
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
