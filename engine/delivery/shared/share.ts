import { refusal } from "../../failure.ts";
import { BaseBranch } from "../../project/base-branch.ts";
import { commit } from "../../project/commit.ts";
import { filesOf, sendEveryFile, sendFiles } from "../../project/shared/files.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { git } from "../../system/git/git.ts";
import { branchTip } from "../../system/git/revisions.ts";
import { landsOnForge } from "../../team/remote/rules.ts";
import type { Submission } from "../../team/tasks/task.ts";
import { type Decide, ENGINE } from "../../team/turn.ts";
import { branchesOf, branchOf } from "../branches/names.ts";
import { swapBase } from "./base.ts";
import { follow } from "./follow.ts";
import { baseNames, hasRemote, push, remoteFailure, requireFitToPush } from "./remote.ts";

/** Gives this machine a task's branch, as the last one to work on it pushed it. `record` runs a rule as the lane. */
export async function takeBranch(team: SharedTeam, id: string, record: (decide: Decide) => Promise<unknown>) {
  const { root } = team.project;
  const { name: machine } = team.machine;
  await follow(team, async (tips) => {
    const [pushed, branch] = [tips?.tasks.get(id), branchOf(team, id)];
    // Record the machine first, or `tidy` would remove the new branch as another machine's.
    await record(({ state }) =>
      state.sharedCode.machines[id] === machine ? [] : [{ type: "branch.placed", task: id, machine }],
    );
    if (pushed && team.state.tasks.get(id)?.branch && !(await branchTip(root, branch)))
      await git(root, ["update-ref", `refs/heads/${branch}`, pushed, ""]);
  });
}

/** Pushes a task's branch, unless the task has meanwhile gone to another machine, whose branch it then is. */
export async function shareBranch(team: SharedTeam, id: string, pinned?: string): Promise<void> {
  const branch = branchOf(team, id);
  const tip = pinned ?? (await branchTip(team.project.root, branch))?.commit;
  if (tip === undefined || !(await hasRemote(team))) return;
  await requireFitToPush(team, tip);
  await team.replica.catchUp();
  const { tasks, sharedCode } = team.state;
  if (!tasks.get(id) || (sharedCode.machines[id] ?? team.machine.name) !== team.machine.name) return;
  const pushed = await push(team, branch, tip);
  if (!pushed.ok) throw await remoteFailure(team, `push ${branch} to`, pushed);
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
export async function shareBase(team: SharedTeam, only?: BaseBranch): Promise<void> {
  const tips = await follow(team);
  for (const base of only ? [only] : baseNames(team).map((name) => new BaseBranch(team.project.root, name))) {
    const ours = (await base.findTip())?.commit;
    // A base that the forge protects cannot be pushed to. A landing there reports any commits that the forge lacks.
    const isProtected = landsOnForge({ state: team.state, settings: team.settings, base: base.name });
    if (tips && ours && tips.bases.get(base.name) !== ours && !isProtected) await pushBase(team, base, ours);
  }
}

async function pushBase(team: SharedTeam, base: BaseBranch, ours: string): Promise<void> {
  const move = await swapBase(team, base, ours, ours);
  if (move.outcome === "moved") await commit(team, { by: ENGINE }, () => [{ type: "base.pushed", commit: ours }]);
  else if (move.outcome === "in-the-way") {
    const hint = "Clear that. If the host protects the base, run `teamwork remote check`.";
    throw refusal("push-refused", move.reason, hint).with({ detail: move.detail });
  }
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
