import { baseTip, landingsOn, type Revision } from "../git/revisions.ts";
import { commit, ENGINE } from "../project/commit.ts";
import type { Team } from "../project/team.ts";
import { decideLanded } from "../team/review/landing.ts";
import { replayTask } from "../team/tasks/lookup.ts";
import { retireBranch } from "./branches.ts";

/** Finishes each landing that moved the base and was not recorded. If its own process still lives, one of the two records it. */
export async function settleLandings(team: Team): Promise<void> {
  const ids = Object.keys(team.state.landings);
  if (ids.length > 0 && team.isShared()) await (await import("../machines/follow.ts")).tryToFollow(team);
  await settle(team, ids);
}

/**
 * The commit to land these tasks on. Another machine may have landed one of them and died, which is recorded first,
 * so the caller must look again at which are still open.
 */
export async function landingBase(team: Team, ids: readonly string[]): Promise<Revision> {
  if (team.isShared()) await (await import("../machines/follow.ts")).follow(team);
  const onto = await baseTip(team.project.root, team.settings.Base);
  if (team.isShared()) await settle(team, ids);
  return onto;
}

async function settle(team: Team, ids: readonly string[]): Promise<void> {
  for (const id of ids) {
    const { approval, submission } = replayTask(team.state, id) ?? {};
    if (!approval || !submission?.commit) continue;
    const found = (await landingsOn(team.project.root, team.settings.Base, approval.hash)).find(
      ({ hash }) => hash === approval.hash,
    );
    if (!found) continue;
    const recorded = await commit(team, { by: ENGINE }, (turn) => decideLanded(turn, id, found.commit));
    if (recorded.length > 0) await retireBranch(team, id, submission.commit);
  }
}
