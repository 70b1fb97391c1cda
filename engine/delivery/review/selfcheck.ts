import { Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { statusOf } from "../../system/git/changes.ts";
import { findRevision, type Revision } from "../../system/git/revisions.ts";
import { maskAddresses } from "../../system/secrets/mask.ts";
import { withOutdated } from "../../team/briefs/earlier.ts";
import { quickBriefOf } from "../../team/briefs/quick.ts";
import { type Answer, needsWorktree } from "../../team/checks/reuse.ts";
import { failedRuns } from "../../team/checks/run.ts";
import { RED_BASE, repairOf } from "../../team/gates/base.ts";
import { decideCheck, decideCheckFailed, decideSubmit, knownTestOf } from "../../team/review/submit.ts";
import { unverifiedEvents } from "../../team/review/unverified.ts";
import { findOpenTask, findTask, lastSubmitted } from "../../team/tasks/lookup.ts";
import { selfcheckCommand, syncCommand, wayOut } from "../../team/tasks/next-step.ts";
import type { Submission, Task } from "../../team/tasks/task.ts";
import { requireHolder } from "../../team/tasks/transitions.ts";
import type { Decide } from "../../team/turn.ts";
import { some } from "../../text.ts";
import { measureBar } from "../bar/measure.ts";
import type { RunOptions } from "../checks/attachments.ts";
import { type Evidence, requireRevision } from "../checks/evidence.ts";
import { gateBase } from "../checks/red-base.ts";
import { runFailure } from "../checks/runner.ts";
import { requireSound } from "../checks/soundness.ts";
import { tryHooks } from "../landing/hooks.ts";
import { runChecks } from "./own-checks.ts";
import { requireHeard } from "./unheard.ts";
import { type Work, workOf } from "./work.ts";

interface SelfcheckRequest extends RunOptions {
  task: string;
  note: string;
  subject?: string;
  test?: Evidence;
  /** For a bug that is not reproduced yet: `test` is to do that too. */
  reproduces?: boolean;
  /** For a quick brief: the earlier briefs' checks that are meant to fail from now on. */
  outdates?: string[];
  unverified?: string[];
}

/** Runs the task's checks on its committed work and, if all pass, pins that commit and submits it. */
export async function selfcheck(caller: Session, request: SelfcheckRequest): Promise<Answer[]> {
  const { task: id, note } = request;
  const session = caller.forTask(id);
  await session.settle();
  requireHolder(findOpenTask(session.state, id), session.by);
  await requireHeard(session, id);
  let task = findTask(session.state, id);
  const test: Evidence | undefined = request.test ?? knownTestOf(session.state, task);
  const work = await workOf(session, task, { ...request, test });
  if (request.reproduces && task.bug && !task.repro && test) {
    await (await import("../checks/repro.ts")).reproduce(session, {
      task: id,
      pre: { command: test.command },
      timeout: request.timeout,
    });
    task = findTask(session.state, id);
  }
  if (test) await requireRevision(work.place.path, test, work.revision?.commit);
  const opening: Decide = (turn) => decideCheck(turn, id, { tree: work.submission.tree, strayPaths: work.strayPaths });
  opening(session.turn());
  if (test) await requireSound(session, test, { brief: task.brief, from: work.submission.from });
  await session.commit(opening);
  const since = session.team.head.seq;

  let runs: Answer[];
  let submission: Submission;
  try {
    const drafted = {
      ...work.submission,
      note,
      runs: [],
      subject: request.subject ?? lastSubmitted(session.state, id)?.subject,
    };
    const subject = await tryHooks(session, task, drafted, request.subject !== undefined);
    const checked = await runChecks(session, task, work, { ...request, test, since });
    runs = checked.runs;
    if (failedRuns(runs).length > 0) {
      throw runFailure(
        "selfcheck-failed",
        `${id} failed its self-check, and is back in doing.`,
        `Fix it, and run \`${selfcheckCommand(task)}\`.${adviceOnBuild(work, runs, checked.inWorktree)}${await adviceOnBase(session, task, work, runs)} ${wayOut(task)}`,
        runs,
      );
    }
    const {
      revision,
      submission: { from = "" },
    } = work;
    if (revision) await requireUnmoved(task, work.place.path, revision);
    const quick = revision && quickBriefOf(session.state, task) && (await import("./quick.ts"));
    const provesChange = quick && test && runs[0] && (await quick.provesChange(session, task, revision, runs[0], test));
    const outdated = quick ? await quick.outdatedBy(session, task, revision, { ...request, since }) : [];
    // A command that is kept to run again cannot have its addresses masked, so only a criterion may have one.
    const isKept = test && (maskAddresses(test.command) === test.command || provesChange);
    const written = work.ignored?.written ?? [];
    submission = {
      ...work.submission,
      bar: revision && withOutdated(await measureBar(session, task, { from, revision }, runs), outdated),
      ignored: written.length > 0 ? written.slice(0, 20) : undefined,
      test:
        test && isKept
          ? {
              command: test.command,
              inWorktree: checked.inWorktree || undefined,
              provesChange: provesChange || undefined,
            }
          : undefined,
      artifacts: work.submission.artifacts ?? runs.find((run) => run.artifacts)?.artifacts,
      note,
      subject,
      runs: [...new Set(runs.map(({ run }) => run))],
    };
    if (session.team.isShared())
      await (await import("../shared/share.ts")).shareSubmission(session.team, id, submission);
  } catch (error) {
    // A remote that is away says nothing of the work.
    if (!(error instanceof Failure) || error.code === "remote-away") throw error;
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

function adviceOnBuild({ ignored }: Work, runs: readonly Answer[], inWorktree: boolean): string {
  const lacking = [...(ignored?.built ?? []), ...(ignored?.written ?? [])];
  return !inWorktree && needsWorktree(lacking) && failedRuns(runs).some(({ purpose }) => purpose === "selfcheck")
    ? ` Your --test ran in a clean checkout, which lacks ${some(lacking)}. If it needs a build, begin it with that.`
    : "";
}

/** Every branch cut from a red base fails here, so no landing would ever come to notice it and file its repair. */
async function adviceOnBase(session: Session, task: Task, { behind }: Work, runs: readonly Answer[]): Promise<string> {
  const { base } = session;
  const sync = `\`${syncCommand(task)}\``;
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
