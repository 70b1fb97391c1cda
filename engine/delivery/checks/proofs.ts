import { Failure, failureText } from "../../failure.ts";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import { hideHome } from "../../system/files/home.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { decideAcceptanceFailed } from "../../team/briefs/acceptance.ts";
import { isCarried } from "../../team/briefs/scope.ts";
import type { Asking } from "../../team/checks/reuse.ts";
import { type CheckRun, failedRuns, hasPassed, type Proof } from "../../team/checks/run.ts";
import {
  admitVerifier,
  checksOf,
  findCriterion,
  mustFailAtStart,
  requireUnchanged,
  wasReopened,
} from "../../team/criteria/rules.ts";
import type { AtStart, Criterion } from "../../team/criteria/state.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { admitRunner, findTest } from "../../team/tests/rules.ts";
import { briefOfTest, type Test } from "../../team/tests/state.ts";
import { ENGINE } from "../../team/turn.ts";
import { tryAtStart } from "../bar/at-start.ts";
import { taskTip } from "../branches/names.ts";
import { attaching, type RunOptions } from "./attachments.ts";
import { type Evidence, requireRevision } from "./evidence.ts";
import { runEvidenceOn } from "./run-check.ts";
import type { CleanRun } from "./run-once.ts";
import { describeFailures, type RunRequest } from "./runner.ts";
import { type Origins, requireSound } from "./soundness.ts";

type Proving = RunOptions & Pick<Asking, "since">;

export interface Checked {
  id: string;
  passed: boolean;
  commit: string;
  runs: CheckRun[];
  atStart?: AtStart;
  /** Why it was not run. */
  refused?: string;
}

/** Runs the requests in turn; the attachments go with the last. */
async function prove(
  session: Session,
  revision: Revision,
  requests: RunRequest[],
  options: RunOptions,
  terms: CleanRun & Origins,
): Promise<CheckRun[]> {
  for (const request of requests) await requireSound(session, request, terms);
  const { timeout, fresh } = options;
  const runs: CheckRun[] = [];
  for (const request of requests) {
    const attached = request === requests.at(-1) && attaching(session, options);
    runs.push(await runEvidenceOn(session, revision, { ...request, timeout }, { ...terms, fresh, ...attached }));
  }
  return runs;
}

async function proveOnBase(
  session: Session,
  requests: RunRequest[],
  evidence: Evidence | undefined,
  options: Proving & Origins,
  by: string,
): Promise<{ proof: Proof; runs: CheckRun[]; tip: Revision }> {
  const { root } = session.team.project;
  const tip = await session.base.tip();
  if (evidence) await requireRevision(root, evidence, tip.commit);
  const [runs, fingerprint] = await Promise.all([
    prove(session, tip, requests, options, { brief: options.brief, since: options.since, isolated: true }),
    fingerprintOf(root, tip.commit),
  ]);
  const seen = { passed: runs.every(hasPassed), fingerprint, commit: tip.commit, runs: runs.map(({ run }) => run) };
  return { runs, tip, proof: { ...seen, by, isolated: true } };
}

async function checkCriterion(
  session: Session,
  criterion: Criterion,
  evidence: Evidence | undefined,
  options: Proving,
  again?: Pick<Proof, "by">,
): Promise<Checked> {
  const { id, brief } = criterion;
  const fresh = options.fresh || wasReopened(session.state, id);
  const checks = checksOf(criterion, evidence && hideHome(evidence.command));
  const requests = checks.map((check): RunRequest => {
    return {
      purpose: "criterion",
      criterion: id,
      ...check,
      claimed: check === checks.at(-1) ? evidence?.claimed : undefined,
    };
  });
  const { proof, runs, tip } = await proveOnBase(
    session,
    requests,
    evidence,
    { ...options, brief, fresh },
    again?.by ?? session.by,
  );
  const base = isCarried(session.turn(), brief) ? session.base.name : undefined;
  let atStart = criterion.proof?.atStart;
  for (const [at, check] of proof.passed && !base && mustFailAtStart(session.state, criterion)
    ? checks.entries()
    : []) {
    atStart = await tryAtStart(session, check, {
      brief,
      criterion: id,
      today: tip,
      passing: runs[at],
      timeout: options.timeout,
      since: options.since,
    });
    if (atStart.failed) break;
  }
  const own = checks.filter(({ command }) => command !== criterion.check);
  const kept = own.find((check) => !hasPassed(runs[checks.indexOf(check)] as CheckRun)) ?? own.at(-1);
  await session.commit((turn) => {
    requireUnchanged(turn.state, criterion);
    if (again && !base && criterion.proof && !findCriterion(turn.state, id).proof) return [];
    const overrides = again ? [] : admitVerifier(turn, criterion, evidence !== undefined);
    return [
      ...overrides,
      { type: "criterion.checked", criterion: id, evidence: kept?.command, proof: { ...proof, atStart }, base },
    ];
  });
  return { id, passed: proof.passed && atStart?.failed !== false, commit: proof.commit, runs, atStart };
}

export function verifyCriterion(
  session: Session,
  id: string,
  evidence: Evidence | undefined,
  options: RunOptions,
): Promise<Checked> {
  const criterion = { ...findCriterion(session.state, id) };
  admitVerifier(session.turn(), criterion, evidence !== undefined);
  const checking = checkCriterion(session, criterion, evidence, options);
  return evidence ? checking : checking.catch(unlessHollow(session, id));
}

async function checkTest(
  session: Session,
  test: Test,
  claim: Partial<Evidence>,
  options: Proving,
  again?: Pick<Proof, "by">,
): Promise<Checked> {
  const { id, command, script, brief } = test;
  const request: RunRequest = { purpose: "test", test: id, command, script, claimed: claim.claimed };
  const { proof, runs } = await proveOnBase(
    session,
    [request],
    { ...claim, command },
    { ...options, brief },
    again?.by ?? session.by,
  );
  await session.commit((turn) => {
    const current = findTest(turn.state, id);
    return [
      ...(again ? [] : admitRunner(turn, current)),
      { type: "test.checked", test: id, proof, base: isCarried(turn, briefOfTest(test)) ? turn.base : undefined },
      ...failedRuns(runs).flatMap((run) => decideAcceptanceFailed(turn, current, run.run, describeFailures([run]))),
    ];
  });
  return { id: test.id, passed: proof.passed, commit: proof.commit, runs };
}

export function runTest(session: Session, id: string, claim: Partial<Evidence>, options: RunOptions): Promise<Checked> {
  const test = findTest(session.state, id);
  admitRunner(session.turn(), test);
  return checkTest(session, test, claim, options).catch(unlessHollow(session, id));
}

/** A trial on a task's branch. It is recorded as a run, and proves nothing of the base, so anyone may ask for it. */
export async function tryTestOnTask(
  session: Session,
  id: string,
  task: string,
  claim: Partial<Evidence>,
  options: RunOptions,
): Promise<Checked> {
  const { root } = session.team.project;
  const { command, script, brief } = findTest(session.state, id);
  const tip = await taskTip(root, findOpenTask(session.state, task));
  await requireRevision(root, { ...claim, command }, tip.commit);
  const runs = await prove(
    session,
    tip,
    [{ purpose: "test", test: id, task, command, script, claimed: claim.claimed }],
    options,
    { brief },
  );
  return { id, passed: runs.every(hasPassed), commit: tip.commit, runs };
}

/** A check that was registered before it could be tried may turn out hollow. It is marked so, and the others are still run. */
function unlessHollow(session: Session, id: string): (error: unknown) => Promise<Checked> {
  return async (error) => {
    if (!(error instanceof Failure) || error.code !== "hollow-check") throw error;
    await session.commit(() => [
      { type: "check.refused", ...(id.startsWith("AC-") ? { criterion: id } : { test: id }) },
    ]);
    return {
      id,
      passed: false,
      commit: (await session.base.tip()).commit,
      runs: [],
      refused: failureText(error),
    };
  };
}

/** For the engine, which runs whatever is registered and needs no right to. */
export function proveAgain(session: Session, check: Criterion | Test, options: Proving): Promise<Checked> {
  const again = { by: check.proof?.by ?? ENGINE };
  const checking =
    "owner" in check
      ? checkCriterion(session, { ...check }, undefined, options, again)
      : checkTest(session, { ...check }, {}, options, again);
  return checking.catch(unlessHollow(session, check.id));
}
