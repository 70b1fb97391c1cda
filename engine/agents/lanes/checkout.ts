import { setupTrouble, startAndTell } from "../../delivery/branches/tell.ts";
import { placeArtifacts } from "../../delivery/checks/artifacts.ts";
import { setupFailure } from "../../delivery/checks/clean-checkout.ts";
import { withTrialCheckout } from "../../delivery/checks/trial-checkout.ts";
import { refusal } from "../../failure.ts";
import { Session } from "../../project/session.ts";
import { isUsableWorktree } from "../../project/worktrees.ts";
import { expandHome } from "../../system/files/home.ts";
import { findRevision } from "../../system/git/revisions.ts";
import type { LaneStart } from "../../team/lanes/state.ts";
import { replayTask } from "../../team/tasks/lookup.ts";

export interface LaneCheckout {
  path: string;
  isTrial?: boolean;
  /** A set-up that fails is the lane's to look into. */
  trouble?: string;
}

/** Gives a task its worktree, and a reviewer or planner a checkout to try things in. Without `trial`, those use what is there. */
export async function withLaneCheckout<T>(
  session: Session,
  { work, task: id, instance, base }: LaneStart,
  trial: boolean,
  use: (checkout: LaneCheckout) => Promise<T>,
): Promise<T> {
  const { team, caller } = session;
  const { root } = team.project;
  // The record that started the run may have brought news of code that is not here yet.
  await team.machine?.followIfDue(team);
  const taskNow = () => (id === undefined ? undefined : replayTask(team.state, id));
  if (work === "work" && id !== undefined) {
    const trouble = await startAndTell(new Session(team, caller, { actor: instance }), id, instance);
    return use({ path: expandHome(taskNow()?.worktree ?? root), trouble });
  }
  const { worktree, submission: { commit, artifacts = [] } = {} } = taskNow() ?? {};
  // The worktree on record may be gone, or another machine's.
  const isThere = !trial && worktree !== undefined && (await isUsableWorktree(team, expandHome(worktree)));
  if (isThere) return use({ path: expandHome(worktree) });
  if (!trial && commit === undefined) return use({ path: root });

  const revision = commit ? await findRevision(root, commit) : await session.on(base).base.tip();
  if (!revision) throw refusal("commit-gone", `git does not have the commit of ${id}.`, "Its holder submits it again.");
  return withTrialCheckout(session, revision, async (checkout) => {
    const failed = await checkout.prepare(id);
    if (commit === undefined) await placeArtifacts(team, checkout.path, artifacts);
    return use({ path: checkout.path, isTrial: true, trouble: failed && setupTrouble(setupFailure(failed)) });
  });
}
