import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { type Attachments, type CheckRun, type Proof, standingOf } from "../../team/checks/run.ts";
import { admitVerifier, findCriterion, requireUnchanged } from "../../team/criteria/rules.ts";
import type { Criterion } from "../../team/criteria/state.ts";
import { isBaseRed, repairOf } from "../../team/gates/base.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { admitRunner, findTest } from "../../team/tests/rules.ts";
import type { Test } from "../../team/tests/state.ts";
import { taskTip } from "../branches/names.ts";
import { keepArtifacts } from "./artifacts.ts";
import { withCleanCheckout } from "./clean-checkout.ts";
import { type Evidence, requireRevision } from "./evidence.ts";
import { followProject } from "./follow-project.ts";
import { gateBase } from "./red-base.ts";
import { failedRuns, type RunRequest } from "./runner.ts";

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

/** Runs the requests in turn in a clean checkout; the attachments go with the last. */
function prove(session: Session, revision: Revision, requests: RunRequest[], options: RunOptions): Promise<CheckRun[]> {
  return withCleanCheckout(session, revision, async (checkout) => {
    await checkout.requirePrepared(requests[0]?.task);
    const runs: CheckRun[] = [];
    for (const request of requests) {
      const extras =
        request === requests.at(-1) ? attach(session, checkout.path, options) : { timeout: options.timeout };
      runs.push(await checkout.run({ ...request, ...extras }));
    }
    return runs;
  });
}

async function proveOnBase(
  session: Session,
  requests: RunRequest[],
  evidence: Evidence | undefined,
  options: RunOptions,
  by: string,
): Promise<{ proof: Proof; runs: CheckRun[] }> {
  const { root } = session.team.project;
  const tip = await session.base.tip();
  if (evidence) await requireRevision(root, evidence, tip.commit);
  const [runs, fingerprint] = await Promise.all([
    prove(session, tip, requests, options),
    fingerprintOf(root, tip.commit),
  ]);
  const passed = runs.every((run) => run.exit === 0);
  return { runs, proof: { passed, fingerprint, commit: tip.commit, runs: runs.map(({ run }) => run), by } };
}

async function checkCriterion(
  session: Session,
  criterion: Criterion,
  evidence: Evidence | undefined,
  options: RunOptions,
  again?: Proof,
): Promise<Checked> {
  const { id, check } = criterion;
  const commands = [...new Set([check, evidence?.command])].filter((command) => command !== undefined);
  const requests = commands.map((command): RunRequest => {
    return {
      purpose: "criterion",
      criterion: id,
      command,
      claimed: command === evidence?.command ? evidence.claimed : undefined,
    };
  });
  const { proof, runs } = await proveOnBase(session, requests, evidence, options, again?.by ?? session.by);
  await session.commit((turn) => {
    requireUnchanged(turn.state, criterion);
    if (again && !findCriterion(turn.state, id).proof) return [];
    const overrides = again ? [] : admitVerifier(turn, criterion, evidence !== undefined);
    return [...overrides, { type: "criterion.checked", criterion: id, evidence: evidence?.command, proof }];
  });
  return { id, passed: proof.passed, commit: proof.commit, runs };
}

export function verifyCriterion(
  session: Session,
  id: string,
  evidence: Evidence | undefined,
  options: RunOptions,
): Promise<Checked> {
  const criterion = { ...findCriterion(session.state, id) };
  admitVerifier(session.turn(), criterion, evidence !== undefined);
  return checkCriterion(session, criterion, evidence, options);
}

async function checkTest(
  session: Session,
  test: Test,
  claim: Partial<Evidence>,
  options: RunOptions,
  again?: Proof,
): Promise<Checked> {
  const request: RunRequest = { purpose: "test", test: test.id, command: test.command, claimed: claim.claimed };
  const { proof, runs } = await proveOnBase(
    session,
    [request],
    { ...claim, command: test.command },
    options,
    again?.by ?? session.by,
  );
  await session.commit((turn) => {
    const current = findTest(turn.state, test.id);
    return [...(again ? [] : admitRunner(turn, current)), { type: "test.checked", test: test.id, proof }];
  });
  return { id: test.id, passed: proof.passed, commit: proof.commit, runs };
}

export function runTest(session: Session, id: string, claim: Partial<Evidence>, options: RunOptions): Promise<Checked> {
  const test = findTest(session.state, id);
  admitRunner(session.turn(), test);
  return checkTest(session, test, claim, options);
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
  const { command } = findTest(session.state, id);
  const tip = await taskTip(root, findOpenTask(session.state, task));
  await requireRevision(root, { ...claim, command }, tip.commit);
  const runs = await prove(
    session,
    tip,
    [{ purpose: "test", test: id, task, command, claimed: claim.claimed }],
    options,
  );
  return { id, passed: runs.every((run) => run.exit === 0), commit: tip.commit, runs };
}

/** Runs again every criterion and test whose last result was for other code, and the gates if they failed on the base. */
export async function refreshStale(session: Session, options: RunOptions): Promise<Checked[]> {
  const { root } = session.team.project;
  const tip = await session.base.tip();
  const fingerprint = await fingerprintOf(root, tip.commit);
  const stale = <T extends { proof?: Proof }>(all: Record<string, T>): T[] =>
    Object.values(all).flatMap((each) => (standingOf(each.proof, fingerprint) === "stale" ? { ...each } : []));
  const checked: Checked[] = [];
  await followProject(session, []);
  if (isBaseRed(session.state) || repairOf(session.state)) {
    const runs = await gateBase(session, tip, { repair: true, timeout: options.timeout });
    checked.push({ id: "gates", passed: failedRuns(runs).length === 0, commit: tip.commit, runs });
  }
  for (const criterion of stale(session.state.criteria.byId)) {
    const evidence = criterion.evidence === undefined ? undefined : { command: criterion.evidence };
    checked.push(await checkCriterion(session, criterion, evidence, options, criterion.proof));
  }
  for (const test of stale(session.state.testing.byId))
    checked.push(await checkTest(session, test, {}, options, test.proof));
  return checked;
}
