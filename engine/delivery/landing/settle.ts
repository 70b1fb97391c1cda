import { BaseBranch } from "../../project/base-branch.ts";
import { commit } from "../../project/commit.ts";
import type { Team } from "../../project/team.ts";
import { findRevision, landingsOn } from "../../system/git/revisions.ts";
import { decideLanded, lastPrepared } from "../../team/landing/rules.ts";
import type { Task } from "../../team/tasks/task.ts";
import { ENGINE } from "../../team/turn.ts";
import { retireBranch } from "../branches/retire.ts";

/** Finishes each landing that moved the base and was not recorded. If its own process still lives, one of the two records it. */
export async function settleLandings(team: Team): Promise<void> {
  const ids = Object.keys(team.state.landings);
  if (ids.length > 0 && team.isShared()) await team.upkeep.follow(team, () => true);
  for (const id of ids)
    await settle(team, new BaseBranch(team.project.root, team.state.tasks.get(id)?.base ?? team.base.name), [id]);
}

/** The commit on the base that cites the task's approval. */
export async function mergeOf({ state, project }: Team, base: BaseBranch, task: Task): Promise<string | undefined> {
  if (!task.approval || !lastPrepared(state, task)) return undefined;
  const cited = task.approval.hash;
  return (await landingsOn(project.root, base.name, { mentioning: cited })).find(({ hash }) => hash === cited)?.commit;
}

/** The engine moves the base only to what has passed. A host merges onto whatever its base is by then. */
async function wasGated({ state, project }: Team, task: Task, merge: string): Promise<boolean> {
  if (!state.past(task.id).some(({ event }) => event.type === "pr.hosted")) return true;
  const prepared = lastPrepared(state, task)?.commit ?? "";
  const [gated, merged] = await Promise.all([prepared, merge].map((commit) => findRevision(project.root, commit)));
  return gated !== undefined && gated.tree === merged?.tree;
}

/** Records those of these tasks that the base holds already, from a try that died here or on another machine. */
export async function settle(team: Team, base: BaseBranch, ids: readonly string[]): Promise<void> {
  for (const id of ids) {
    const task = team.state.tasks.get(id);
    const pinned = task?.submission?.commit;
    const merge = task && (await mergeOf(team, base, task));
    if (!merge || !pinned || !(await wasGated(team, task, merge))) continue;
    const recorded = await commit(team, { by: ENGINE, base: base.name }, (turn) => decideLanded(turn, id, merge));
    if (recorded.length > 0) await retireBranch(team, id, pinned);
  }
}
