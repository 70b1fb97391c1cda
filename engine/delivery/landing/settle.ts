import { commit, ENGINE } from "../../project/commit.ts";
import type { Team } from "../../project/team.ts";
import { baseTip, findRevision, landingsOn, type Revision } from "../../system/git/revisions.ts";
import { decideLanded, lastPrepared } from "../../team/landing/rules.ts";
import type { Task } from "../../team/tasks/task.ts";
import { retireBranch } from "../branches/retire.ts";

/** Finishes each landing that moved the base and was not recorded. If its own process still lives, one of the two records it. */
export async function settleLandings(team: Team): Promise<void> {
  const ids = Object.keys(team.state.landings);
  if (ids.length > 0 && team.isShared()) await (await import("../shared/follow.ts")).tryToFollow(team);
  await settle(team, ids);
}

/**
 * The commit to land these tasks on. The base may hold one of them already, from a try that died here or on another
 * machine. That is recorded first, so the caller must look again at which are still open.
 */
export async function landingBase(team: Team, ids: readonly string[]): Promise<Revision> {
  if (team.isShared()) await (await import("../shared/follow.ts")).follow(team);
  const onto = await baseTip(team.project.root, team.settings.Base);
  await settle(team, ids);
  return onto;
}

/** The commit on the base that cites the task's approval. */
export async function mergeOf({ state, project, settings }: Team, task: Task): Promise<string | undefined> {
  if (!task.approval || !lastPrepared(state, task)) return undefined;
  const cited = task.approval.hash;
  return (await landingsOn(project.root, settings.Base, { mentioning: cited })).find(({ hash }) => hash === cited)
    ?.commit;
}

/** The engine moves the base only to what has passed. A host merges onto whatever its base is by then. */
async function wasGated({ state, project }: Team, task: Task, merge: string): Promise<boolean> {
  if (!state.past(task.id).some(({ event }) => event.type === "pr.hosted")) return true;
  const prepared = lastPrepared(state, task)?.commit ?? "";
  const [gated, merged] = await Promise.all([prepared, merge].map((commit) => findRevision(project.root, commit)));
  return gated !== undefined && gated.tree === merged?.tree;
}

async function settle(team: Team, ids: readonly string[]): Promise<void> {
  for (const id of ids) {
    const task = team.state.tasks.get(id);
    const pinned = task?.submission?.commit;
    const merge = task && (await mergeOf(team, task));
    if (!merge || !pinned || !(await wasGated(team, task, merge))) continue;
    const recorded = await commit(team, { by: ENGINE }, (turn) => decideLanded(turn, id, merge));
    if (recorded.length > 0) await retireBranch(team, id, pinned);
  }
}
