import { resolve } from "node:path";
import { sha256 } from "../../digest.ts";
import { badInput, Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { changesBetween, statusOf } from "../../system/git/changes.ts";
import { tryGit } from "../../system/git/git.ts";
import { changeOrigin, findRevision, type Revision } from "../../system/git/revisions.ts";
import { failedRuns } from "../../team/checks/run.ts";
import { RED_BASE, repairOf } from "../../team/gates/base.ts";
import type { GateRun } from "../../team/gates/reuse.ts";
import { decideCheck, decideCheckFailed, decideSubmit } from "../../team/review/submit.ts";
import { unverifiedEvents } from "../../team/review/unverified.ts";
import { findOpenTask, findTask } from "../../team/tasks/lookup.ts";
import { selfcheckCommand, wayOut } from "../../team/tasks/next-step.ts";
import { unheardChange } from "../../team/tasks/requirements.ts";
import type { Assignment, Submission, Task } from "../../team/tasks/task.ts";
import { requireHolder } from "../../team/tasks/transitions.ts";
import type { Decide } from "../../team/turn.ts";
import { some } from "../../text.ts";
import { measureBar } from "../bar/measure.ts";
import { requireSetUp } from "../branches/start.ts";
import { strayPaths } from "../branches/stray-paths.ts";
import { ignoredFilesIn, isOwnWorktree, uncommittedIn, worktreeOf } from "../branches/worktree.ts";
import { keepArtifacts } from "../checks/artifacts.ts";
import { type Evidence, requireRevision } from "../checks/evidence.ts";
import { runGates } from "../checks/gates.ts";
import { isLockfile } from "../checks/package-files.ts";
import { attach, type RunOptions } from "../checks/proofs.ts";
import { gateBase } from "../checks/red-base.ts";
import { runEvidence } from "../checks/run-check.ts";
import { type CheckPlace, type RunRequest, runAndRecord, runFailure } from "../checks/runner.ts";
import { requireSound } from "../checks/soundness.ts";

export interface SelfcheckRequest extends RunOptions {
  task: string;
  note: string;
  test?: Evidence;
  fresh?: boolean;
  unverified?: string[];
}

/** What is being submitted, and where its commands run. */
interface Work {
  place: CheckPlace;
  submission: Omit<Submission, "note" | "runs">;
  strayPaths: string[];
  revision?: Revision;
  /** The base has commits that the branch lacks. */
  behind?: boolean;
}

/** Runs the task's checks on its committed work and, if all pass, pins that commit and submits it. */
export async function selfcheck(caller: Session, request: SelfcheckRequest): Promise<GateRun[]> {
  const { task: id, note, test } = request;
  const session = caller.forTask(id);
  await session.settle();
  requireHolder(findOpenTask(session.state, id), session.by);
  const unheard = unheardChange(session.turn(), id);
  if (unheard) {
    await session.commit(() => unheard.events);
    throw unheard.failure;
  }
  const task = findTask(session.state, id);
  const work = await workOf(session, task, request);
  if (test) await requireRevision(work.place.path, test, work.revision?.commit);
  const opening: Decide = (turn) => decideCheck(turn, id, { tree: work.submission.tree, strayPaths: work.strayPaths });
  opening(session.turn());
  if (test) await requireSound(session, test, { brief: task.brief, from: work.submission.from });
  await session.commit(opening);
  const since = session.team.head.seq;

  let runs: GateRun[];
  let submission: Submission;
  try {
    runs = await runChecks(session, task, work, request);
    if (failedRuns(runs).length > 0) {
      throw runFailure(
        "selfcheck-failed",
        `${id} failed its self-check, and is back in doing.`,
        `Fix it, commit, and run \`${selfcheckCommand(task)}\`.${await adviceOnBase(session, task, work, runs)} ${wayOut(task)}`,
        runs,
      );
    }
    const {
      revision,
      submission: { from = "" },
    } = work;
    if (revision) await requireUnmoved(task, work.place.path, revision);
    submission = {
      ...work.submission,
      bar: revision && (await measureBar(session, task, { from, revision }, runs)),
      ignored: revision && (await ignoredIn(task, work.place.path)),
      artifacts: work.submission.artifacts ?? runs.find((run) => run.artifacts)?.artifacts,
      note,
      runs: runs.map(({ run }) => run),
    };
    if (session.team.isShared())
      await (await import("../shared/share.ts")).shareSubmission(session.team, id, submission);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const detail = error.detail ?? error.message;
    await session.commit((turn) =>
      turn.state.tasks.get(id)?.status === "selfcheck" ? decideCheckFailed(turn, id, detail) : [],
    );
    throw error;
  }
  await session.commit((turn) => [
    ...decideSubmit(turn, id, since, submission),
    ...unverifiedEvents(id, request.unverified, note),
  ]);
  return runs;
}

async function workOf(
  session: Session,
  task: Task & Assignment,
  { artifact = [], test }: SelfcheckRequest,
): Promise<Work> {
  const { team } = session;
  if (task.branch) {
    if (!test) throw badInput("--test is required.", `Run \`${selfcheckCommand(task)}\`.`);
    const path = await worktreeOf(team, task);
    const [dirty, revision, base] = await Promise.all([
      uncommittedIn(path, [...artifact, ...artifact.map((name) => resolve(session.caller.cwd, name))]),
      findRevision(path, "HEAD"),
      session.base.tip(),
    ]);
    if (dirty.length > 0 || !revision) {
      const hint = `Remove them, or run \`teamwork commit --task ${task.id} --type feat --deliverable "<what>" --all\`.`;
      throw refusal("dirty-worktree", `The worktree of ${task.id} has uncommitted changes: ${some(dirty)}.`, hint);
    }
    const from = await changeOrigin(path, base.commit, revision.commit, task.forks ?? []);
    const changed = (await changesBetween(path, from, revision.commit)).map((change) => change.path);
    if (task.merges) await requireResolved(task.id, path, task.merges.paths);
    // A conflict over a deleted file has no markers, and may be resolved just as it stands.
    if (changed.length > 0 || task.merges)
      return {
        place: { path, ...revision },
        revision,
        behind: from !== base.commit,
        submission: { ...revision, from },
        strayPaths: strayPaths(task, changed),
      };
    if (artifact.length === 0) {
      throw refusal(
        "no-change",
        `The branch of ${task.id} changes nothing.`,
        `Commit the work in ${path}, or submit a file with --artifact.`,
      );
    }
  } else if (artifact.length === 0) {
    const hint = `Run \`teamwork branch start --agent ${task.owner} --task ${task.id}\`, or submit a file with --artifact.`;
    throw refusal("no-branch", `${task.id} has no branch, so there is nothing to submit.`, hint);
  }
  const path = task.branch ? await worktreeOf(team, task) : team.project.checkout;
  const artifacts = await keepArtifacts(session, path, artifact);
  return {
    place: { path },
    submission: { artifacts, tree: sha256(artifacts.map((each) => each.sha256).join()) },
    strayPaths: [],
  };
}

async function requireResolved(id: string, worktree: string, paths: readonly string[]): Promise<void> {
  const search = ["--literal-pathspecs", "grep", "-lzE", "^(<{7} HEAD|>{7} [0-9a-f]{40})", "--", ...paths];
  const marked = (await tryGit(worktree, search)).stdout.split("\0").filter(Boolean);
  if (marked.length > 0)
    throw refusal(
      "conflict",
      `${id} still has conflict markers in ${some(marked)}.`,
      "Resolve them, commit, and run this again.",
    );
}

async function runChecks(
  session: Session,
  task: Task & Assignment,
  { place, revision, submission }: Work,
  request: SelfcheckRequest,
): Promise<GateRun[]> {
  const { test, timeout, fresh } = request;
  const ranSetUp = revision !== undefined && (await requireSetUp(session, task.id, place.path));
  const locked = ranSetUp ? (await uncommittedIn(place.path)).filter(isLockfile) : [];
  if (locked.length > 0) {
    const hint = `That is part of the work: run \`teamwork commit --task ${task.id} --type build --deliverable "update the lockfile" --all\`, then the self-check again.`;
    throw refusal("lockfile-changed", `The set-up changed ${some(locked)}.`, hint);
  }
  const wanted: (RunRequest | undefined)[] = [
    test && {
      purpose: "selfcheck",
      command: test.command,
      claimed: test.claimed,
      ...attach(session, place.path, request),
    },
    task.verify ? { purpose: "verify", command: task.verify } : undefined,
    // The reproduction was seen to pass on some commit of the branch; it must pass on the one that is pinned.
    task.repro ? { purpose: "repro", command: task.repro } : undefined,
  ];
  const runs: GateRun[] = [];
  for (const each of wanted) {
    if (!each || each !== wanted.find((first) => first?.command === each.command)) continue;
    const terms = { brief: task.brief, from: submission.from, place: [task.id, submission.tree] };
    const request = { timeout, ...each, task: task.id };
    runs.push(await runEvidence(session, request, terms, (keyed) => runAndRecord(session, place, keyed)));
  }
  return revision ? [...runs, ...(await runGates(session, revision, { task: task.id, fresh }))] : runs;
}

async function ignoredIn({ id }: Task, worktree: string): Promise<string[] | undefined> {
  const { written } = isOwnWorktree(worktree, id) ? await ignoredFilesIn(worktree) : { written: [] };
  return written.length > 0 ? written.slice(0, 20) : undefined;
}

/** Every branch cut from a red base fails here, so no landing would ever come to notice it and file its repair. */
async function adviceOnBase(session: Session, task: Task, { behind }: Work, runs: readonly GateRun[]): Promise<string> {
  const { base } = session;
  const sync = `\`teamwork branch sync ${task.id} --by ${task.owner}\``;
  if (task.trouble !== RED_BASE && failedRuns(runs).some(({ gate }) => gate)) {
    if (!repairOf(session.turn())) await gateBase(session, await base.tip(), { repair: true });
    const repair = repairOf(session.turn());
    if (repair) return ` ${base.name} fails its gates by itself; once ${repair.id} has repaired it, run ${sync}.`;
  }
  return behind ? ` If the fault is not in this work, ${sync} may bring its fix.` : "";
}

/** The test ran on the worktree's files, so it counts for the pinned commit only if they still match that commit. */
async function requireUnmoved(task: Task, worktree: string, pinned: Revision): Promise<void> {
  const [now, edited] = await Promise.all([
    findRevision(worktree, "HEAD"),
    statusOf(worktree, ["--untracked-files=no"]),
  ]);
  if (now?.commit === pinned.commit && edited.length === 0) return;
  const what = some(edited.map(({ path }) => path)) || "its commit";
  const hint = `Commit or undo that, and run \`${selfcheckCommand(task)}\`.`;
  throw refusal("worktree-changed", `The worktree of ${task.id} changed during the self-check: ${what}.`, hint);
}
