import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { branchTip, findRevision } from "../../system/git/revisions.ts";
import { decideAcceptChanges, requireBarAccepted } from "../../team/bar/rules.ts";
import { briefOfOneTask } from "../../team/briefs/acceptance.ts";
import { type CheckRun, hasPassed } from "../../team/checks/run.ts";
import { decideReviewClaim } from "../../team/review/claims.ts";
import { decideBranchMoved } from "../../team/review/submit.ts";
import { unverifiedEvents } from "../../team/review/unverified.ts";
import {
  decideVerdict,
  deriveVerdict,
  type Opinion,
  requireAsStated,
  requireEvidence,
} from "../../team/review/verdict.ts";
import type { ReviewVerdict } from "../../team/tasks/events.ts";
import { findOpenTask, findTask } from "../../team/tasks/lookup.ts";
import { selfcheckCommand } from "../../team/tasks/next-step.ts";
import type { Task } from "../../team/tasks/task.ts";
import type { Decide } from "../../team/turn.ts";
import { short } from "../../text.ts";
import { measureBar } from "../bar/measure.ts";
import { placeArtifacts } from "../checks/artifacts.ts";
import { attach, attaching, type RunOptions } from "../checks/attachments.ts";
import type { CleanCheckout } from "../checks/clean-checkout.ts";
import { type Evidence, requireRevision } from "../checks/evidence.ts";
import { runGates } from "../checks/gates.ts";
import { runEvidenceOn } from "../checks/run-check.ts";
import { type RunRequest, runFailure } from "../checks/runner.ts";
import { requireHeard } from "./unheard.ts";

interface ReviewRequest extends RunOptions {
  task: string;
  opinion: Opinion;
  evidence?: Evidence;
  note?: string;
  /** Each `<path>: <reason>`. */
  acceptChange?: string[];
  unverified?: string[];
  /** The result that the reviewer gave beside a report. It can only agree. */
  stated?: ReviewVerdict["result"];
}

/** Records a reviewer's verdict. A pass stands only if its evidence passes in a clean checkout of the pinned commit. */
export async function giveVerdict(
  caller: Session,
  request: ReviewRequest,
): Promise<{ result: ReviewVerdict["result"]; runs: CheckRun[] }> {
  const session = caller.forTask(request.task);
  const { task: id, opinion, evidence, note } = request;
  const remarks = unverifiedEvents(id, request.unverified, note);
  await session.settle();
  decideReviewClaim(session.turn(), id);
  await requireHeard(session, id);
  const task = { ...findOpenTask(session.state, id) };
  const { result } = deriveVerdict(session.turn(), id, opinion);
  requireAsStated(result, request.stated);
  if (result === "fail") {
    await session.commit((turn) => [...decideVerdict(turn, id, task.round, opinion, { note }), ...remarks]);
    return { result, runs: [] };
  }
  requireEvidence(id, evidence);
  await requireRevision(session.team.project.root, evidence, task.submission?.commit);
  await requirePinnedTip(session, task);
  await requireMeasured(session, task);
  const accepting: Decide = (turn) => {
    const events = decideAcceptChanges(turn, id, request.acceptChange ?? []);
    requireBarAccepted(turn, id, events);
    return events;
  };
  accepting(session.turn());
  const { command, script } = evidence;
  const acceptanceTest = briefOfOneTask(session.state, task) && { command, script };

  const claimedNow = (await session.commit((turn) => decideReviewClaim(turn, id))).length > 0;
  try {
    const run = await runOnSubmission(session, task, evidence, request);
    if (!hasPassed(run)) {
      const hint = `If the work is at fault, run \`teamwork review ${id} --by ${session.by} --result fail --findings "<what is wrong>"\`.`;
      throw runFailure("evidence-failed", `The evidence failed, so ${id} is not passed.`, hint, [run]);
    }
    await session.commit((turn) => [
      ...accepting(turn),
      ...decideVerdict(turn, id, task.round, opinion, { note, run: run.run, result, acceptanceTest }),
      ...remarks,
    ]);
    return { result, runs: [run] };
  } catch (error) {
    // A claim that was taken only for this verdict goes with it.
    await session.commit(({ state, by }) =>
      claimedNow && state.tasks.get(id)?.claim?.by === by ? [{ type: "review.released", task: id, reviewer: by }] : [],
    );
    throw error;
  }
}

/** Work that was submitted before the engine measured the bar is measured now, and goes back if it lowers it. */
async function requireMeasured(session: Session, task: Task): Promise<void> {
  const { bar, from, commit, tree = "" } = task.submission ?? {};
  if (bar || !from || !commit) return;
  const revision = { commit, tree };
  const gateRuns = await runGates(session, revision, { task: task.id });
  const { lowerings } = await measureBar(session, findTask(session.state, task.id), { from, revision }, gateRuns);
  if (lowerings.length === 0) return;
  const detail = `${task.id} changes its own tests, and needs a new self-check to show how.`;
  await session.commit((turn) => decideBranchMoved(turn, task.id, commit, detail));
  throw refusal("bar-lowered", detail, `Its holder runs \`${selfcheckCommand(task)}\`.`);
}

async function runOnSubmission(
  session: Session,
  task: Task,
  { command, script, claimed }: Evidence,
  options: RunOptions,
): Promise<CheckRun> {
  const { root } = session.team.project;
  const { commit, from, tree, artifacts = [] } = task.submission ?? {};
  const revision = commit === undefined ? await session.base.tip() : await findRevision(root, commit);
  if (!revision)
    throw refusal(
      "commit-gone",
      `git no longer has the commit of ${task.id}.`,
      `Its holder runs \`${selfcheckCommand(task)}\`.`,
    );
  const request = { purpose: "review", task: task.id, command, script, claimed, timeout: options.timeout } as const;
  const terms = { brief: task.brief, from, fresh: options.fresh };
  if (commit !== undefined)
    return runEvidenceOn(session, revision, request, { ...terms, ...attaching(session, options) });
  const before = async ({ path }: CleanCheckout): Promise<Partial<RunRequest>> => {
    await placeArtifacts(session.team, path, artifacts);
    return attach(session, path, options);
  };
  return runEvidenceOn(session, revision, request, { ...terms, before, extras: tree });
}

/** A commit added or amended after the self-check sends the task back: only what was checked may be reviewed and land. */
export async function requirePinnedTip(session: Session, task: Task): Promise<void> {
  const pinned = task.submission?.commit;
  const tip = pinned && task.branch ? await branchTip(session.team.project.root, task.branch) : undefined;
  if (!pinned || !tip || tip.commit === pinned) return;
  const detail = `The branch of ${task.id} moved from ${short(pinned)} to ${short(tip.commit)} after its self-check, so it needs a new one.`;
  await session.commit((turn) => decideBranchMoved(turn, task.id, pinned, detail));
  throw refusal("branch-moved", detail, `Its holder runs \`${selfcheckCommand(task)}\`.`);
}
