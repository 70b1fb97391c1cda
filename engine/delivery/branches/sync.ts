import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { missingIdentity } from "../../system/git/commit.ts";
import { conflictsIn } from "../../system/git/conflicts.ts";
import { filterFailure } from "../../system/git/filters.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { changeOrigin, isAncestor, scratchCommit } from "../../system/git/revisions.ts";
import { fillSubmodules } from "../../system/git/submodules.ts";
import { decideSynced } from "../../team/review/submit.ts";
import { requireInCharge } from "../../team/tasks/claims.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { isOwnWorktree } from "../../team/tasks/task.ts";
import { some } from "../../text.ts";
import { requireSetUp, upstreamOf } from "./start.ts";
import { uncommittedIn, worktreeOf } from "./worktree.ts";

/** Merges the base into the task's branch. A conflict is left in the worktree for its holder to resolve. */
export async function syncBranch(caller: Session, id: string): Promise<{ changed: boolean }> {
  const session = caller.forTask(id);
  const { team, base } = session;
  const task = findOpenTask(session.state, id);
  requireInCharge(session.turn(), task);
  const worktree = await worktreeOf(team, task);
  const dirty = await uncommittedIn(worktree);
  if (dirty.length > 0)
    throw refusal(
      "dirty-worktree",
      `The worktree of ${id} has uncommitted changes: ${some(dirty)}.`,
      "Commit them first.",
    );
  const upstream = await upstreamOf(session, task, await base.tip());
  const tip = await git(worktree, ["rev-parse", "HEAD"]);
  const origin = await changeOrigin(worktree, upstream, tip, task.forks ?? []);
  if (origin === upstream && (await isAncestor(worktree, upstream, tip))) return { changed: false };
  const noIdentity = await missingIdentity(worktree);
  if (noIdentity) throw noIdentity;

  // Where the branch began from something that the base does not hold, that must still be the merge's base.
  const direct = await isAncestor(worktree, origin, upstream);
  const fork = direct
    ? upstream
    : await scratchCommit(worktree, `${upstream}^{tree}`, [upstream, origin], `Update to ${base.name}`);
  await session.commit((turn) => decideSynced(turn, id, fork));
  const merged = await tryGit(worktree, [
    "merge",
    "--quiet",
    "--ff",
    "--no-squash",
    "--commit",
    "-m",
    `Merge ${base.name} into ${id}`,
    fork,
  ]);
  const unfiltered = filterFailure(merged.output);
  if (unfiltered) {
    await tryGit(worktree, ["reset", "--hard", "--quiet", tip]);
    throw unfiltered;
  }
  if (!merged.ok) {
    const conflicts = await conflictsIn(worktree);
    if (conflicts.length === 0) {
      const hint = `Clear what git reports in ${worktree}, then run this again.`;
      throw refusal("merge-failed", `git could not merge ${base.name} into ${id}.`, hint).with({
        detail: merged.output,
      });
    }
    const hint = `Resolve it in ${worktree}, then run \`git add\` and \`git commit --no-edit\` there.`;
    throw refusal("conflict", `${id} conflicts with ${base.name}: ${some(conflicts, 10)}.`, hint);
  }
  // The worktree was clean, so its submodules hold nothing to lose, and the merge may have moved them.
  if (isOwnWorktree(worktree, id)) await fillSubmodules(team.project.root, worktree, "follow");
  await requireSetUp(session, id, worktree);
  return { changed: true };
}
