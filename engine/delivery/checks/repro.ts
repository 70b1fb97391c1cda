import picomatch from "picomatch";
import { cannotAnswer, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { changesBetween, type FileChange } from "../../system/git/changes.ts";
import { changeOrigin, findRevision, isAncestor, type Revision } from "../../system/git/revisions.ts";
import { entriesChanged, revisionWithEdits } from "../../system/git/trees.ts";
import { isTestFile } from "../../team/bar/files.ts";
import { type CheckRun, hasPassed } from "../../team/checks/run.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { wayOut } from "../../team/tasks/next-step.ts";
import { oneLine, short } from "../../text.ts";
import { taskTip } from "../branches/names.ts";
import { setupFailure } from "./clean-checkout.ts";
import { type Evidence, requireRevision } from "./evidence.ts";
import { runOnce } from "./run-once.ts";
import { describeFailures, runFailure } from "./runner.ts";
import { requireSound } from "./soundness.ts";

interface ReproRequest {
  task: string;
  preRev?: string;
  postRev?: string;
  pre: Evidence;
  post?: Evidence;
  /** Globs for test files whose names do not say that they are. */
  tests?: string[];
  timeout?: number;
}

/** The shell's codes for a command that it could not start. */
const NEVER_RAN = [126, 127];

/** Sees one command fail before a bug's fix, with the new tests copied back, and pass after it. */
export async function reproduce(
  session: Session,
  request: ReproRequest,
): Promise<{ runs: CheckRun[]; copied: string[] }> {
  const { task, pre, post = { command: pre.command }, timeout } = request;
  const { command } = pre;
  if (post.command !== command) {
    const hint = "Give the same command for --pre-evidence and --post-evidence.";
    throw refusal("different-commands", "Two different commands cannot show that a fix changed anything.", hint);
  }
  const { root } = session.team.project;
  const [before, after] = await revisionsOf(session, request);
  await requireRevision(root, pre, before.commit);
  await requireRevision(root, post, after.commit);
  await requireSound(session, pre, { from: before.commit });
  const changes = (await changesBetween(root, before.commit, after.commit)).filter((each) => isNewTest(each, request));
  const copied = changes.map(({ path }) => path);
  const edits = (await entriesChanged(root, before.tree, after.tree)).flatMap(({ path, after: to }) =>
    copied.includes(path) ? { path, to } : [],
  );
  const runOn = async (revision: Revision, { claimed }: Evidence): Promise<CheckRun> => {
    const run = await runOnce(session, revision, { purpose: "repro", task, command, claimed, timeout }, {});
    if (run.purpose === "setup") throw setupFailure(run);
    return run;
  };

  const failing = { ...(await runOn(await revisionWithEdits(root, before, edits), pre)), commit: before.commit };
  if (failing.exit === 0 || failing.timedOut || NEVER_RAN.includes(failing.exit)) {
    const seen =
      failing.flaw === "no-tests" ? "runs no test" : failing.exit === 0 ? "passes" : "does not run to an end";
    const message = `The command ${seen} at ${short(before.commit)}, before the fix, so it does not show the bug.`;
    throw refusal("not-reproduced", message, "Commit a test that fails without the fix, then run this again.").with({
      detail: describeFailures([failing]),
    });
  }
  const passing = await runOn(after, post);
  if (!hasPassed(passing))
    throw runFailure(
      "not-fixed",
      `The command still fails at ${short(after.commit)}.`,
      `Commit the fix, then run this again. ${wayOut(findOpenTask(session.state, task))}`,
      [passing],
    );
  const runs = [failing, passing];
  await session.commit(({ state }) => [
    { type: "task.reproduced", task: findOpenTask(state, task).id, command, runs: runs.map(({ run }) => run) },
  ]);
  return { runs, copied };
}

/** A new script that the command names is a test too: without it, the command would fail only for want of the file. */
function isNewTest({ path, kind }: FileChange, { pre, tests }: ReproRequest): boolean {
  if (kind === "deleted") return false;
  const named =
    kind === "added" &&
    /\.([cm]?[jt]s|sh|py|rb)$/.test(path) &&
    pre.command.split(/[\s"';&|]+/).some((word) => word.replace(/^\.\//, "") === path);
  return named || isTestFile(path) || (tests !== undefined && picomatch.isMatch(path, tests, { dot: true }));
}

/** By default, where the task's branch began and where it stands. */
async function revisionsOf(
  { team, state, base }: Session,
  { task: id, preRev, postRev }: ReproRequest,
): Promise<[Revision, Revision]> {
  const { root } = team.project;
  const task = findOpenTask(state, id);
  const tip = await taskTip(root, task);
  const find = async (name: string): Promise<Revision> => {
    const revision = await findRevision(root, name.replace(/^HEAD(?=$|[~^])/, tip.commit));
    if (revision) return revision;
    throw cannotAnswer(
      "unknown-revision",
      `There is no revision ${oneLine(name, 80)}.`,
      "Give a commit id or a branch.",
    );
  };
  const before = await find(
    preRev ?? (await changeOrigin(root, (await base.tip()).commit, tip.commit, task.forks ?? [])),
  );
  const after = await find(postRev ?? tip.commit);
  const inOrder =
    before.commit !== after.commit &&
    (await isAncestor(root, after.commit, tip.commit)) &&
    !(await isAncestor(root, after.commit, before.commit));
  if (inOrder) return [before, after];
  const message = `${short(after.commit)} is not a commit on the branch of ${id} that comes after ${short(before.commit)}.`;
  throw refusal(
    "wrong-revision",
    message,
    "Commit the test and the fix on the task's branch, and leave out --pre-rev and --post-rev.",
  );
}
