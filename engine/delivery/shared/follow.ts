import { Failure, failureText } from "../../failure.ts";
import { BaseBranch } from "../../project/base-branch.ts";
import { isPlacedElsewhere } from "../../project/liveness.ts";
import { fetchFiles, filesInReview } from "../../project/shared/files.ts";
import { followed, noteFollowed } from "../../project/shared/followed.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import type { Team } from "../../project/team.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { branchTip } from "../../system/git/revisions.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { branchesOf, branchOf } from "../branches/names.ts";
import { archiveBranch, retireBranch } from "../branches/retire.ts";
import { adoptBase } from "./base.ts";
import { fetchTips, hasRemote, push, type Tips } from "./remote.ts";

/** Brings this clone up to the team: the base, the commits and files that are in review, and its own task branches. */
export function follow(team: SharedTeam, then?: (tips?: Tips) => Promise<void>): Promise<Tips | undefined> {
  return exclusively(team, async () => {
    const tips = await catchUp(team);
    await then?.(tips);
    return tips;
  });
}

/** As `follow`, but a failure is only noted. A command that does need the code fails later, on its own. */
export async function tryToFollow(team: SharedTeam, isWanted: (team: Team) => boolean): Promise<void> {
  await exclusively(team, async () => isWanted(team) && catchUp(team)).catch((error) => {
    if (!(error instanceof Failure) || error.code === "stale-cache") throw error;
  });
}

function exclusively<T>(team: SharedTeam, action: () => Promise<T>): Promise<T> {
  return withLock([team.paths.lock("Follow")], PATIENT_MS, action);
}

async function catchUp(team: SharedTeam): Promise<Tips | undefined> {
  await team.replica.catchUp();
  // Code is pushed before it is recorded, so a fetch that starts now brings all that the records so far name.
  const { seq } = team.state.sharedCode;
  try {
    await fetchFiles(team, filesInReview(team));
    const tips = (await hasRemote(team)) ? await fetchTips(team) : undefined;
    if (tips) await tidy(team, tips);
    for (const [name, commit] of tips?.bases ?? [])
      await adoptBase(team, new BaseBranch(team.project.root, name), commit);
    const { trouble, lastTroubleAt } = followed(team);
    noteFollowed(team, { seq, lastTroubleAt: trouble?.at ?? lastTroubleAt });
    return tips;
  } catch (error) {
    if (error instanceof Failure)
      noteFollowed(team, { ...followed(team), trouble: { text: failureText(error), at: Date.now() } });
    throw error;
  }
}

/** A branch whose task is closed, or has gone to another machine, is removed if it landed and archived if not. */
async function tidy(team: SharedTeam, tips: Tips): Promise<void> {
  const { state } = team;
  const landedAt = (id: string): string | undefined => {
    const task = state.tasks.get(id) ? undefined : replayTask(state, id);
    return task?.mergeCommit && task.submission?.commit;
  };
  for (const id of (await branchesOf(team, team.base.name)).tasks) {
    const isOurs = state.tasks.get(id) && !isPlacedElsewhere(team, id);
    if (isOurs || !replayTask(state, id)) continue;
    const tip = (await branchTip(team.project.root, branchOf(team, id)))?.commit;
    if (tip !== undefined && tip === landedAt(id)) await retireBranch(team, id, tip);
    // One that is in the middle of a rebase stays, and `loop` names it.
    else await archiveBranch(team, id).catch(() => {});
  }
  for (const [id, commit] of tips.tasks) if (commit === landedAt(id)) await push(team, branchOf(team, id), "", commit);
}
