import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { conflictsIn } from "../../system/git/conflicts.ts";
import { git, gitList, scratchIdentity, tryGit } from "../../system/git/git.ts";
import { findRevision, landingsOn, type Revision, scratchCommit } from "../../system/git/revisions.ts";
import { citationsIn } from "../../system/git/trailers.ts";
import { baseNames, branchOn } from "../../team/briefs/scope.ts";
import { failedRuns } from "../../team/checks/run.ts";
import { builtOn, decideDropReverted, decideRevert, findRevertible } from "../../team/landing/revert.ts";
import { oneLine, shownWord, some } from "../../text.ts";
import { branchOf } from "../branches/names.ts";
import { ownWorktreePath } from "../branches/worktree.ts";
import { closeBriefs, recordMerges } from "../briefs/close.ts";
import { withCleanCheckout } from "../checks/clean-checkout.ts";
import { runGates } from "../checks/gates.ts";
import { runFailure } from "../checks/runner.ts";
import { verifyBase } from "../loop/verify.ts";
import { type Landing, land } from "./land.ts";

interface Reversion extends Landing {
  /** The task that is the inverse. */
  id: string;
  /** The tasks that were built on it or changed its files later, and the criteria and tests that fail without it. */
  affected: { tasks: string[]; criteria: string[]; tests: string[] };
}

/** Lands the inverse of a task's landing. Where that conflicts or fails the gates, nothing is changed. */
export async function revertTask(caller: Session, id: string, reason: string): Promise<Reversion> {
  await recordMerges(caller);
  const session = caller.forTask(id);
  const { team, base } = session;
  const { root } = team.project;
  const { mergeCommit, approval, role } = findRevertible(session.turn(), id);
  const tip = await base.tip();
  // Its own commit serves while git has it: after a squash, the one that cites it holds other work too.
  const [rebased] = (await findRevision(root, mergeCommit))
    ? []
    : await landingsOn(root, base.name, { mentioning: approval?.hash ?? mergeCommit });
  const landing = rebased?.commit ?? mergeCommit;
  const tasks = [...new Set([...builtOn(session.state, id), ...(await laterOnItsFiles(root, landing, tip))])].filter(
    (each) => each !== id,
  );
  const instead = `${tasks.length > 0 ? `Revert what was built on it first (${some(tasks)}), or have` : "Have"} a lane do it: \`teamwork task add ${role} "Take out ${id}"\`.`;
  const inverse = await inverseOf(session, tip, id, landing, instead);
  const runs = await runGates(session, inverse, {});
  if (failedRuns(runs).length > 0)
    throw runFailure(
      "gate-failed",
      `Without ${id}, ${base.name} fails its gates, so nothing was reverted.`,
      instead,
      runs,
    );

  const note = `This reverts commit ${landing}. ${reason}`;
  const submission = {
    ...inverse,
    from: tip.commit,
    bar: { changes: [], lowerings: [] },
    note,
    runs: runs.map(({ run }) => run),
  };
  const branchFor = (task: string) => ({ branch: branchOf(team, task), worktree: ownWorktreePath(team, task) });
  const { id: revert } = await session.decide((turn) => decideRevert(turn, id, submission, branchFor));
  await git(root, ["update-ref", `refs/heads/${branchOf(team, revert)}`, inverse.commit]);
  const landed = await land(session, revert);
  const { pull } = branchOn(session.turn()) ?? {};
  const dropped = (await closeBriefs(session, (turn) => decideDropReverted(turn, id))).events.flatMap((event) =>
    event.type === "brief.closed" ? `Brief ${event.brief} had no other task, and is dropped with its checks.` : [],
  );
  const isInPlay = baseNames(session).includes(base.name);
  const checked = isInPlay ? (await verifyBase(session, {})).checked : [];
  const failing = checked.flatMap((each) => (each.passed ? [] : each.id));
  const onPull = branchOn(session.turn())
    ? "so do not merge it yet. `teamwork run` pushes this, once all is proved again"
    : "and is no longer followed. Close it";
  const notes = [
    ...landed.notes,
    ...dropped,
    ...(pull ? [`Its pull request still has ${id}, ${onPull}: ${oneLine(pull.url)}`] : []),
  ];
  const of = (prefix: string): string[] => failing.filter((each) => each.startsWith(prefix));
  return { ...landed, notes, id: revert, affected: { tasks, criteria: of("AC-"), tests: of("TS-") } };
}

async function laterOnItsFiles(root: string, landing: string, tip: Revision): Promise<string[]> {
  if (!(await findRevision(root, landing))) return [];
  const paths = await gitList(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", `${landing}^`, landing]);
  const log = ["--literal-pathspecs", "log", "--no-show-signature", "--format=%B", `${landing}..${tip.commit}`, "--"];
  return citationsIn("", await git(root, [...log, ...paths.slice(0, 500)])).flatMap(({ task }) => task ?? []);
}

function inverseOf(session: Session, tip: Revision, id: string, landing: string, instead: string): Promise<Revision> {
  const { name } = session.base;
  return withCleanCheckout(session, tip, async ({ path }) => {
    const reverting = ["-c", "rerere.enabled=false", "revert", "--no-commit", "--mainline=1", landing];
    const { ok, output } = await tryGit(path, reverting, { env: scratchIdentity() });
    const [conflicts, tree] = ok ? [[], await git(path, ["write-tree"])] : [await conflictsIn(path), ""];
    await git(path, ["reset", "--hard", "--quiet"]);
    if (!ok) {
      const why =
        conflicts.length > 0
          ? `later changes conflict with that in ${some(conflicts, 10)}`
          : "git could not work that out";
      throw refusal("conflict", `${id} was not reverted: ${why}.`, instead).with({ detail: output });
    }
    if (tree === tip.tree)
      throw refusal(
        "already-reverted",
        `${name} has none of the changes of ${id}.`,
        `Run \`git log ${shownWord(name)}\`.`,
      );
    return { tree, commit: await scratchCommit(path, tree, [tip.commit], `Revert ${id}`) };
  });
}
