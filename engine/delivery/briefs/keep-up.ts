import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { conflictsIn } from "../../system/git/conflicts.ts";
import { git, scratchIdentity, tryGit } from "../../system/git/git.ts";
import { isAncestor, type Revision, scratchCommit } from "../../system/git/revisions.ts";
import { CONFLICT, decideConflict } from "../../team/briefs/conflict.ts";
import { branchOn, hasOpenTasks } from "../../team/briefs/scope.ts";
import { decideReverted } from "../../team/landing/rules.ts";
import { taskAbout } from "../../team/tasks/lookup.ts";
import { ENGINE } from "../../team/turn.ts";
import { short, some } from "../../text.ts";
import { withCleanCheckout } from "../checks/clean-checkout.ts";
import { baseOf } from "../landing/base.ts";
import { baseFacts } from "../loop/facts.ts";
import { loweredInGit } from "../loop/lowered.ts";

const MERGE = ["-c", "rerere.enabled=false", "merge", "--quiet", "--no-ff", "--no-squash", "--no-verify-signatures"];

/** Takes in what has happened outside the team: a person's reverts, and new commits on what a brief was cut from. */
export async function keepUp(session: Session): Promise<string | undefined> {
  const { team } = session;
  const reverts = (await loweredInGit(team, session.turn(ENGINE))).filter(
    ({ kind, undoneBy }) => kind === "reverted" && !undoneBy,
  );
  if (reverts.length > 0)
    await session.commit((turn) => reverts.flatMap(({ subject }) => decideReverted(turn, subject)), ENGINE);
  const turn = session.turn(ENGINE);
  const { from } = branchOn(turn) ?? {};
  const behind = from !== undefined && !hasOpenTasks(turn) && (await baseFacts(team, turn)).behind;
  return behind ? takeIn(session, from, behind) : undefined;
}

/** Merges a commit of the branch `source` into a brief's branch, or files the task that will. No history is rewritten. */
export function takeIn(session: Session, source: string, commit: string): Promise<string | undefined> {
  const { team, base } = session;
  return withLock([team.paths.lock("Landing")], PATIENT_MS, async () => {
    const mover = await baseOf(session);
    await mover.catchUp();
    const tip = await base.tip();
    if (await isAncestor(team.project.root, commit, tip.commit)) return undefined;
    const merged = (await isAncestor(team.project.root, tip.commit, commit))
      ? commit
      : await merge(session, tip, source, commit);
    if (typeof merged !== "string") {
      await session.commit((turn) => decideConflict(turn, source, commit, merged), ENGINE);
      const task = taskAbout(session.turn(ENGINE), CONFLICT);
      const conflict = `${base.name} conflicts with ${source} in ${some(merged)}`;
      if (task) return `${conflict}; ${task.id} is to resolve that.`;
      throw refusal(
        "conflict",
        `${conflict}, and the task for that was dropped.`,
        `On ${base.name}, run \`git merge ${commit}\`.`,
      );
    }
    const move = await mover.move(tip.commit, merged);
    if (move.outcome === "in-the-way")
      throw refusal(
        "base-behind",
        `${base.name} cannot take in ${source}. ${move.reason}`,
        "Clear that, then run `teamwork verify`.",
      );
    if (move.outcome === "overtaken") return undefined;
    await session.commit(() => [{ type: "branch.updated", base: base.name, commit: merged, from: commit }], ENGINE);
    return `${base.name} has taken in ${short(commit)} of ${source}.`;
  });
}

/** The merge commit, or the files in conflict. */
function merge(session: Session, tip: Revision, source: string, commit: string): Promise<string | string[]> {
  return withCleanCheckout(session, tip, async ({ path }) => {
    const { ok, output } = await tryGit(path, [
      ...MERGE,
      "--commit",
      "-m",
      `Merge branch '${source}' into ${session.base.name}`,
      commit,
    ]);
    if (ok) return git(path, ["rev-parse", "HEAD"]);
    const conflicts = await conflictsIn(path);
    await git(path, ["reset", "--hard", "--quiet"]);
    if (conflicts.length > 0) return conflicts;
    const message = `git could not merge ${source} into ${session.base.name}.`;
    throw refusal("merge-failed", message, "Clear what git reports, then run `teamwork verify`.").with({
      detail: output,
    });
  });
}

/** Where the task for a conflict starts: the merge with its markers, so that its own change is just the resolution. */
export function conflictedMerge(session: Session, tip: Revision, commit: string): Promise<string> {
  return withCleanCheckout(session, tip, async ({ path }) => {
    await tryGit(path, [...MERGE, "--no-commit", commit], { env: scratchIdentity() });
    await git(path, ["add", "--update"]);
    const tree = await git(path, ["write-tree"]);
    await git(path, ["reset", "--hard", "--quiet"]);
    return scratchCommit(path, tree, [tip.commit, commit], "Merge, with its conflicts marked");
  });
}
