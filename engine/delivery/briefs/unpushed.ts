import type { Session } from "../../project/session.ts";
import { tryGit } from "../../system/git/git.ts";
import { branchOn } from "../../team/briefs/scope.ts";
import { closedTasks } from "../../team/tasks/lookup.ts";
import { ENGINE } from "../../team/turn.ts";

/** What has landed on the session's base since that was last pushed to its pull request, oldest first. */
export async function unpushedLandings(session: Session): Promise<{ task: string; commit: string }[]> {
  const { name, pull, pushed } = branchOn(session.turn(ENGINE)) ?? {};
  if (!pull || !pushed) return [];
  // A branch that is gone has nothing to push.
  const { ok, stdout } = await tryGit(session.team.project.root, ["rev-list", `${pushed}..refs/heads/${name}`, "--"]);
  const ahead = new Set(ok ? stdout.split("\n") : []);
  return closedTasks(session.state).flatMap(({ event: { task, mergeCommit: commit } }) =>
    commit && ahead.has(commit) ? { task, commit } : [],
  );
}
