import { Failure } from "../../failure.ts";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import { hideHome } from "../../system/files/home.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { decideAcceptanceFailed } from "../../team/briefs/acceptance.ts";
import { CONFLICT } from "../../team/briefs/conflict.ts";
import { checksOn, isCarried } from "../../team/briefs/scope.ts";
import {
  type Attachments,
  type CheckRun,
  failedRuns,
  hasPassed,
  type Proof,
  standingOf,
} from "../../team/checks/run.ts";
import {
  admitVerifier,
  checksOf,
  findCriterion,
  mustFailAtStart,
  requireUnchanged,
} from "../../team/criteria/rules.ts";
import type { AtStart, Criterion } from "../../team/criteria/state.ts";
import { isBaseRed, repairOf } from "../../team/gates/base.ts";
import { staleGateReasons } from "../../team/loop/proof-reasons.ts";
import { findOpenTask, taskAbout } from "../../team/tasks/lookup.ts";
import { admitRunner, findTest, testStanding } from "../../team/tests/rules.ts";
import type { Test } from "../../team/tests/state.ts";
import { ENGINE } from "../../team/turn.ts";
import { tryAtStart } from "../bar/at-start.ts";
import { taskTip } from "../branches/names.ts";
import { keepUp } from "../briefs/keep-up.ts";
import { baseFacts } from "../loop/facts.ts";
import { keepArtifacts } from "./artifacts.ts";
import type { CleanCheckout } from "./clean-checkout.ts";
import { type Evidence, requireRevision } from "./evidence.ts";
import { followProject } from "./follow-project.ts";
import { gateBase } from "./red-base.ts";
import { type CleanRun, runEvidenceOn } from "./run-check.ts";
import { describeFailures, type RunRequest } from "./runner.ts";
import { type Origins, requireSound } from "./soundness.ts";

/** What a caller may attach to any run that it asks for. */
export interface RunOptions extends Pick<Attachments, "baseline" | "replay"> {
  artifact?: string[];
  timeout?: number;
}

export interface Checked {
  id: string;
  passed: boolean;
  commit: string;
  runs: CheckRun[];
  atStart?: AtStart;
  /** Why it was not run. */
  refused?: string;
}

/** Artifacts are collected after the command, which may be what makes them. */
export function attach(
  session: Session,
  checkout: string,
  { artifact = [], baseline, replay, timeout }: RunOptions,
): Partial<RunRequest> {
  const afterwards = async (passed: boolean): Promise<Partial<CheckRun>> => {
    if (artifact.length === 0) return {};
    const keeping = keepArtifacts(session, checkout, artifact);
    // A command that failed may not have got as far as its artifact, and the failure is what must be reported.
    return { artifacts: await (passed ? keeping : keeping.catch(() => undefined)) };
  };
  return { baseline, replay, timeout, afterwards };
}

/** Runs the requests in turn; the attachments go with the last. */
async function prove(
  session: Session,
  revision: Revision,
  requests: RunRequest[],
  options: RunOptions,
  terms: CleanRun,
): Promise<CheckRun[]> {
  for (const request of requests) await requireSound(session, request, terms);
  const runs: CheckRun[] = [];
  for (const request of requests) {
    const before = ({ path }: CleanCheckout) =>
      request === requests.at(-1) ? attach(session, path, options) : { timeout: options.timeout };
    runs.push(await runEvidenceOn(session, revision, request, { ...terms, before }));
  }
  return runs;
}

async function proveOnBase(
  session: Session,
  requests: RunRequest[],
  evidence: Evidence | undefined,
  options: RunOptions & Origins,
  by: string,
): Promise<{ proof: Proof; runs: CheckRun[]; tip: Revision }> {
  const { root } = session.team.project;
  const tip = await session.base.tip();
  if (evidence) await requireRevision(root, evidence, tip.commit);
  const [runs, fingerprint] = await Promise.all([
    prove(session, tip, requests, options, { brief: options.brief, isolated: true }),
    fingerprintOf(root, tip.commit),
  ]);
  const seen = { passed: runs.every(hasPassed), fingerprint, commit: tip.commit, runs: runs.map(({ run }) => run) };
  return { runs, tip, proof: { ...seen, by, isolated: true } };
}

async function checkCriterion(
  session: Session,
  criterion: Criterion,
  evidence: Evidence | undefined,
  options: RunOptions,
  again?: Proof,
): Promise<Checked> {
  const { id, brief } = criterion;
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
    { ...options, brief },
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
    });
    if (atStart.failed) break;
  }
  const own = checks.filter(({ command }) => command !== criterion.check);
  const kept = own.find((check) => !hasPassed(runs[checks.indexOf(check)] as CheckRun)) ?? own.at(-1);
  await session.commit((turn) => {
    requireUnchanged(turn.state, criterion);
    if (again && !base && !findCriterion(turn.state, id).proof) return [];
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
  options: RunOptions,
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
      { type: "test.checked", test: id, proof, base: isCarried(turn, brief ?? test.serves) ? turn.base : undefined },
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
      refused: `${error.message} ${error.hint}`,
    };
  };
}

/** Brings the base up to date, then runs the gates and each criterion and test whose last result does not hold for it. */
export async function refreshStale(
  session: Session,
  options: RunOptions,
): Promise<{ checked: Checked[]; notes: string[] }> {
  const notes = [(await keepUp(session)) ?? []].flat();
  const checked: Checked[] = [];
  // What a conflict's task has yet to bring in would only make it all stale again.
  if (taskAbout(session.turn(), CONFLICT)) return { checked, notes };
  const tip = await session.base.tip();
  await followProject(session, []);
  const turn = session.turn();
  const { fingerprint, holds } = await baseFacts(session.team, turn);
  if (isBaseRed(turn) || repairOf(turn) || staleGateReasons(turn, { ...tip, holds }).length > 0) {
    const runs = await gateBase(session, tip, { repair: true, isolated: true, timeout: options.timeout });
    checked.push({ id: "gates", passed: failedRuns(runs).length === 0, commit: tip.commit, runs });
  }
  const due = checksOn(session.turn(), holds);
  const criteria = due.criteria.filter(({ proof }) => standingOf(proof, fingerprint) === "stale");
  for (const each of criteria.map((criterion) => ({ ...criterion })))
    checked.push(
      await checkCriterion(session, each, undefined, options, each.proof).catch(unlessHollow(session, each.id)),
    );
  const tests = due.tests.filter((test) => testStanding(test, fingerprint) === "stale");
  for (const each of tests.map((test) => ({ ...test })))
    checked.push(
      await checkTest(session, each, {}, options, each.proof ?? { by: ENGINE }).catch(unlessHollow(session, each.id)),
    );
  return { checked, notes };
}
