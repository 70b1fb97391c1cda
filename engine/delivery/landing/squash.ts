import { commitDetached } from "../../project/commit-style.ts";
import { runEnvironment } from "../../project/environment.ts";
import type { Session } from "../../project/session.ts";
import { hasCommitHooks } from "../../system/git/commit.ts";
import { conflictsIn } from "../../system/git/conflicts.ts";
import { filterFailure } from "../../system/git/filters.ts";
import { git, scratchIdentity, tryGit } from "../../system/git/git.ts";
import { findRevision, mergeBase, type Revision, scratchCommit } from "../../system/git/revisions.ts";
import { citationsIn } from "../../system/git/trailers.ts";
import { lastLines } from "../../team/checks/cause.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import type { Approved } from "../../team/landing/rules.ts";
import { oneLine, some } from "../../text.ts";
import type { CleanCheckout } from "../checks/clean-checkout.ts";
import { draftLanding } from "./hooks.ts";

/** `author` trouble is the work's own; `outside` trouble leaves the approval standing. */
type Squash =
  | { revision: Revision }
  | { failedSetup: CheckRun }
  | { trouble: "author" | "outside"; reason: string; detail?: string };

/** Commits the task's own changes on top of the checkout's commit, with the user's hooks. No branch moves. */
export async function squash(
  session: Session,
  checkout: CleanCheckout,
  onto: Revision,
  task: Approved,
): Promise<Squash> {
  const { path } = checkout;
  const { team, base } = session;
  const { from = "", commit = "", tree } = task.submission;
  // As one commit on its origin, the branch merges with exactly that origin as the base, whatever its history.
  const origin = (task.merges && (await mergeBase(path, onto.commit, commit))) ?? from;
  const [single, draft] = await Promise.all([scratchCommit(path, tree, [origin]), draftLanding(session, task)]);
  const picked = await tryGit(path, ["-c", "rerere.enabled=false", "cherry-pick", "--no-commit", single], {
    env: scratchIdentity(),
  });
  if (!picked.ok) {
    const conflicts = await conflictsIn(path);
    if (conflicts.length === 0) return { trouble: "outside", reason: "git could not merge it.", detail: picked.output };
    return { trouble: "author", reason: `It conflicts with ${base.name} in ${some(conflicts, 10)}.` };
  }
  const unfiltered = filterFailure(picked.output);
  if (unfiltered) throw unfiltered;
  const merged = await git(path, ["write-tree"]);
  if (task.merges) {
    // This only makes the commit to come a merge, so that git does not meet the same conflict again.
    await git(path, ["reset", "--hard", "--quiet"]);
    const ours = [
      "merge",
      "--quiet",
      "--strategy=ours",
      "--no-ff",
      "--no-commit",
      "--no-squash",
      "--no-verify-signatures",
    ];
    await git(path, [...ours, task.merges.commit], { env: scratchIdentity() });
    await git(path, ["read-tree", "--reset", "-u", merged]);
  } else if (merged === onto.tree) return { trouble: "author", reason: `${base.name} already has all of its changes.` };

  // Hooks usually call the project's own tools, so the set-up comes first.
  const hooked = await hasCommitHooks(team.project);
  checkout.assume({ commit: onto.commit, tree: merged });
  const failedSetup = hooked ? await checkout.prepare(task.id) : undefined;
  if (failedSetup) return { failedSetup };
  const env = runEnvironment(team, path);
  const committed = await commitDetached(team.project, path, task, draft, { env });
  if (!committed.ok) {
    // Hooks that take the same commit without the task's changes object to those, which their author can mend.
    await git(path, ["reset", "--hard", "--quiet"]);
    const isAuthors = hooked && (await commitDetached(team.project, path, task, draft, { env, empty: true })).ok;
    await checkout.switchTo(onto);
    const detail = committed.output;
    if (isAuthors) return { trouble: "author", reason: "A commit hook refuses its changes.", detail };
    const said = oneLine(lastLines(detail, 3, 150));
    return {
      trouble: "outside",
      reason: `git or a commit hook refused the landing${said ? `: ${said}` : "."}`,
      detail,
    };
  }

  const [revision, written] = await Promise.all([
    findRevision(path, "HEAD"),
    git(path, ["log", "-1", "--no-show-signature", "--format=%P%n%B"]),
  ]);
  if (revision?.tree !== merged)
    return {
      trouble: "author",
      reason: "A commit hook changed its files, and only what was reviewed may land. Run that hook on the branch.",
    };
  if (
    written.split(/\s/, 1)[0] !== onto.commit ||
    !citationsIn("", written).some(({ hash }) => hash === task.approval.hash)
  ) {
    return { trouble: "outside", reason: "A commit hook rewrote the landing's commit or took out its trailers." };
  }
  checkout.assume(revision, hooked);
  return { revision };
}
