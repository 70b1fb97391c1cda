import { landingsOn } from "../git/revisions.ts";
import { commit, ENGINE } from "../project/commit.ts";
import type { Team } from "../project/team.ts";
import { decideLanded } from "../team/review/landing.ts";
import { replayTask } from "../team/tasks/lookup.ts";
import { retireBranch } from "./branches.ts";

/** Finishes each landing that moved the base and was not recorded. If its own process still lives, one of the two records it. */
export async function settleLandings(team: Team): Promise<void> {
  for (const id of Object.keys(team.state.landings)) {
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
