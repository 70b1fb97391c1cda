import { Exit, Failure, refusal } from "../../failure.ts";
import { BaseBranch } from "../../project/base-branch.ts";
import { commit } from "../../project/commit.ts";
import { isPlacedElsewhere } from "../../project/liveness.ts";
import { filesOf, sendEveryFile, sendFiles } from "../../project/shared/files.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { type GitResult, git, tryGit } from "../../system/git/git.ts";
import { branchTip, findRevision, isAncestor } from "../../system/git/revisions.ts";
import { maskRemoteOutput } from "../../system/secrets/mask.ts";
import { baseNames } from "../../team/briefs/scope.ts";
import { landsOnForge } from "../../team/remote/rules.ts";
import { requireNotWorkedElsewhere } from "../../team/shared/machines.ts";
import type { Submission } from "../../team/tasks/task.ts";
import { pullOfTask } from "../../team/tracker/feedback.ts";
import { type Decide, ENGINE } from "../../team/turn.ts";
import { lines } from "../../text.ts";
import { branchesOf, branchOf } from "../branches/names.ts";
import { swapBase } from "./base.ts";
import { follow } from "./follow.ts";
import { fetchTips, hasRemote, push, requireFitToPush } from "./remote.ts";

/** Gives this machine a task's branch, as the last one to work on it pushed it. `record` runs a rule as the lane. */
export async function takeBranch(team: SharedTeam, id: string, record: (decide: Decide) => Promise<unknown>) {
  const { name: machine } = team.machine;
  await follow(team, async (tips) => {
    // Record the machine first, or `tidy` would remove the new branch as another machine's.
    await record(({ state }) => {
      requireNotWorkedElsewhere(state, id, machine);
      return state.sharedCode.machines[id] === machine ? [] : [{ type: "branch.placed", task: id, machine }];
    });
    await adoptBranch(team, id, tips?.tasks.get(id));
  });
}

/** Pushes a task's branch, unless the task has meanwhile gone to another machine, whose branch it then is. */
export async function shareBranch(team: SharedTeam, id: string, pinned?: string): Promise<void> {
  const branch = branchOf(team, id);
  const tip = pinned ?? (await branchTip(team.project.root, branch))?.commit;
  if (tip === undefined || !(await hasRemote(team))) return;
  await requireFitToPush(team, tip);
  if (!(await pushIfOurs(team, id, tip))) return;
  // The fetch says whether the remote is away, and otherwise what the branch holds there now.
  await follow(team);
  const refused = await pushIfOurs(team, id, tip);
  if (!refused) return;
  const { Name } = team.settings.Remote;
  const message = `${Name} would not take ${branch}.`;
  const hint = `Make \`git push ${Name} ${branch}\` work without a prompt, then run this again.`;
  throw refusal("push-refused", message, hint).with({ detail: lines(message, await maskRemoteOutput(refused.output)) });
}

/**
 * Gives the push that failed, if one did. It replaces only what the remote held before the task was seen to be this
 * machine's, so that one which is suspended in between overwrites nothing of its successor's.
 */
async function pushIfOurs(team: SharedTeam, id: string, tip: string): Promise<GitResult | undefined> {
  const branch = branchOf(team, id);
  const { Name } = team.settings.Remote;
  const theirs = (await findRevision(team.project.root, `refs/remotes/${Name}/${branch}`))?.commit;
  await team.replica.catchUp();
  if (!team.state.tasks.get(id) || isPlacedElsewhere(team, id)) return undefined;
  if (theirs && pullOfTask(team.state, id) && !(await hasHeld(team, branch, theirs, tip))) {
    const hint = `Run \`git pull --no-rebase ${Name} ${branch}\` in the task's worktree, and submit it again.`;
    throw refusal("branch-moved", `${branch} on ${Name} has commits that were not submitted here.`, hint);
  }
  const pushed = await push(team, branch, tip, theirs ?? "");
  return pushed.ok ? undefined : pushed;
}

/** Whether the branch here has that commit, or had it before it was rewritten. Otherwise a colleague added it. */
async function hasHeld(
  { project: { root } }: SharedTeam,
  branch: string,
  commit: string,
  tip: string,
): Promise<boolean> {
  if (await isAncestor(root, commit, tip)) return true;
  const { stdout } = await tryGit(root, ["rev-list", "--walk-reflogs", `refs/heads/${branch}`, "--"]);
  return stdout.includes(commit);
}

/** Pushes a submission's commit and files for the other machines. Call it before recording the submission. */
export async function shareSubmission(
  team: SharedTeam,
  id: string,
  submission: Pick<Submission, "commit" | "runs" | "artifacts">,
): Promise<void> {
  if (submission.commit !== undefined) await shareBranch(team, id, submission.commit);
  await sendFiles(team, filesOf(team, submission));
}

/** Follows the remote's bases, and pushes whatever was committed on this machine's, so that all prove the same code. */
export async function shareBase(team: SharedTeam): Promise<void> {
  const tips = await follow(team);
  for (const base of baseNames(team).map((name) => new BaseBranch(team.project.root, name))) {
    const ours = (await base.findTip())?.commit;
    // A base that the forge protects cannot be pushed to. A landing there reports any commits that the forge lacks.
    const isProtected = landsOnForge({ state: team.state, settings: team.settings, base: base.name });
    if (tips && ours && tips.bases.get(base.name) !== ours && !isProtected) await pushBase(team, base, ours);
  }
}

async function pushBase(team: SharedTeam, base: BaseBranch, ours: string): Promise<void> {
  const move = await swapBase(team, base, ours, ours);
  if (move.outcome === "moved") await commit(team, { by: ENGINE }, () => [{ type: "base.pushed", commit: ours }]);
  else if (move.outcome === "in-the-way") throw pushRefused(move);
}

function pushRefused({ reason, detail }: { reason: string; detail?: string }): Error {
  const hint = "Clear that. If the host protects the base, run `teamwork remote check`.";
  return refusal("push-refused", reason, hint).with({ detail });
}

/** Pushes a brief's new branch before `record` names it, since every machine acts on that record at once. */
export async function shareCut<T>(
  team: SharedTeam,
  base: BaseBranch,
  tip: string,
  record: () => Promise<T>,
): Promise<T> {
  if (!(await hasRemote(team))) return record();
  const isNew = !(await fetchTips(team, base)).bases.has(base.name);
  const move = await swapBase(team, base, tip, tip);
  if (move.outcome === "in-the-way") throw pushRefused(move);
  if (move.outcome === "overtaken") {
    const message = `${team.settings.Remote.Name} has a branch ${base.name} already, with other commits.`;
    throw refusal("branch-exists", message, "Give another with --branch.");
  }
  return record().catch(async (error) => {
    // Only a refusal is sure to have recorded nothing.
    if (isNew && error instanceof Failure && error.exit === Exit.no && !baseNames(team).includes(base.name))
      await push(team, base.name, "", tip);
    throw error;
  });
}

/** Sends the branches, files and base that a team made before it migrated, which no other machine has yet. */
export async function shareEverything(team: SharedTeam): Promise<void> {
  const { state, machine } = team;
  const here = (await branchesOf(team, team.base.name)).tasks.filter((id) => state.tasks.get(id));
  for (const id of here) await shareBranch(team, id);
  await sendEveryFile(team);
  if (state.landed.count > 0) await shareBase(team);
  await commit(team, { by: ENGINE }, ({ state: { sharedCode } }) =>
    here.flatMap((task) => (sharedCode.machines[task] ? [] : { type: "branch.placed", task, machine: machine.name })),
  );
}

/** As a team moves to files: gives this clone the branch of every open task, as it was last pushed. */
export async function takeEveryBranch(team: SharedTeam): Promise<void> {
  await follow(team, async (tips) => {
    for (const [id, commit] of tips?.tasks ?? []) await adoptBranch(team, id, commit);
  });
}

async function adoptBranch(team: SharedTeam, id: string, pushed: string | undefined): Promise<void> {
  const [{ root }, branch] = [team.project, branchOf(team, id)];
  if (pushed && team.state.tasks.get(id)?.branch && !(await branchTip(root, branch)))
    await git(root, ["update-ref", `refs/heads/${branch}`, pushed, ""]);
}
