import { chmodSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Failure, refusal } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import { leaveProject, runEnvironment } from "../../project/environment.ts";
import type { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { requireInside } from "../../system/files/inside.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { readText, realPath } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import { isInside } from "../../system/git/locate.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { Actor } from "../../system/process/box.ts";
import { type Execution, runShell } from "../../system/process/shell.ts";
import { maskAddresses, maskOutput, requireNoSecret } from "../../system/secrets/mask.ts";
import { causeAndEnd } from "../../team/checks/cause.ts";
import { withoutEmptyFiles } from "../../team/checks/counts.ts";
import { isFlaky, runsUnder } from "../../team/checks/flaky.ts";
import {
  type CheckRun,
  failedRuns,
  flawOf,
  hasPassed,
  isCheck,
  outcomeOf,
  type RunEvent,
  type Script,
} from "../../team/checks/run.ts";
import type { TeamEvent } from "../../team/events.ts";
import { nextId } from "../../team/ids.ts";
import { refusalText } from "../../team/sandbox/access.ts";
import { refusalEvents } from "../../team/sandbox/rules.ts";
import type { Turn } from "../../team/turn.ts";
import { commandLine, lines } from "../../text.ts";
import { undisturbed } from "./company.ts";

/** A folder to run in, and the revision that it holds. */
export interface CheckPlace extends Partial<Revision> {
  path: string;
  env?: NodeJS.ProcessEnv;
  /** For a box: a folder that it may write too, and who its `teamwork` commands act as. */
  writable?: string[];
  actor?: Actor;
  /** It holds no project, and nothing may lead from it to one. */
  isEmpty?: boolean;
}

export type RunRequest = Omit<CheckRun, "run" | "commit" | "tree" | "exit" | "timedOut" | "ms" | "digest" | "tail"> & {
  /** Seconds, in place of `RunTimeoutMinutes`. */
  timeout?: number;
  script?: Script;
  /** Ends the command early. */
  abort?: AbortSignal;
  /** The words to put before it, outside any box. */
  wrapper?: string[];
  /** For a set-up of landed code: names what it installs, which later checkouts then need not download. */
  installs?: string;
  /** What follows from the run, to share its record. */
  following?(turn: Turn, recorded: RunEvent): TeamEvent[];
  /** Looks at the folder after the command, and adds to the record. */
  afterwards?(passed: boolean): Promise<Partial<CheckRun>>;
};

const TAIL_LINES = 30;
const TAIL_CHARS = 3000;

/**
 * A workflow's or a schedule's command may call teamwork and wait for a check, so such commands leave the first slot to
 * checks. Where that is the only one, or they were started within another such command, they queue apart.
 */
function queueFor(
  { settings, caller }: Session,
  purpose: CheckRun["purpose"],
): { slots: string[]; mark?: NodeJS.ProcessEnv } {
  const slotsOf = (queue: string): string[] =>
    Array.from({ length: settings.MaxParallelRuns }, (_, at) => `${queue}${at + 1}`);
  if (purpose !== "workflow" && purpose !== "schedule") return { slots: slotsOf("Run") };
  const depth = (Number(caller.env.TEAMWORK_DEPTH) || 0) + 1;
  const shares = depth === 1 && settings.MaxParallelRuns > 1;
  return {
    slots: shares ? slotsOf("Run").slice(1) : slotsOf(`Depth${depth}Run`),
    mark: { TEAMWORK_DEPTH: String(depth) },
  };
}

/** What came of a command, before anything is masked or recorded. */
type Executed = Omit<Execution, "tests"> & Pick<CheckRun, "tests" | "flaw" | "listened"> & { refused: string[] };

export function placeScript(folder: string, { path, contents }: Script): void {
  const target = join(folder, path);
  requireInside(folder, target);
  replaceFile(target, expandHome(contents));
  chmodSync(target, 0o755);
}

/** A check's output names it, so it may lead anywhere, or be no plain file. */
function textWithin(checkout: string, path: string): string | undefined {
  const file = realPath(resolve(checkout, path));
  const stat = isInside(realPath(checkout), file) ? statSync(file, { throwIfNoEntry: false }) : undefined;
  return stat?.isFile() && stat.size < MIB ? readText(file) : undefined;
}

async function runInPlace(session: Session, place: CheckPlace, request: RunRequest): Promise<Executed> {
  const { timeout, abort, wrapper = [], installs, purpose, command } = request;
  const { path: checkout, writable, actor, isEmpty } = place;
  if (request.script) placeScript(checkout, request.script);
  const box = await session.caller.sandbox?.open({ checkout, writable, actor, isEmpty, env: place.env });
  const env = box?.env ?? { ...runEnvironment(session.team, checkout), ...place.env };
  if (isEmpty) leaveProject(env, session.team.project.root);
  const timeoutMs = (timeout ?? session.settings.RunTimeoutMinutes * 60) * 1000;
  let exit: number | undefined;
  try {
    const { tests: told, ...execution } = await runShell(
      expandHome(command),
      checkout,
      // Only then does `go test` name each test that passed or was skipped.
      isCheck(purpose) ? { ...env, GOFLAGS: `${env.GOFLAGS ?? ""} -test.v`.trim() } : env,
      timeoutMs,
      // A server that one check left behind would answer for the next.
      {
        box: [...wrapper, ...(box?.words ?? [])],
        abort,
        withDaemons: isCheck(purpose) && !session.caller.sandbox?.keepsApart?.(),
      },
    );
    exit = execution.exit;
    const tests = told && withoutEmptyFiles(told, (path) => textWithin(checkout, path));
    const counted = isCheck(purpose) && { tests: tests?.counts, flaw: flawOf(exit, tests) };
    return { ...execution, ...counted, refused: box?.refused ?? [] };
  } finally {
    await box?.close({ shareDownloads: exit === 0 ? installs : undefined });
  }
}

/** Executes a command in its turn under `MaxParallelRuns`, and records nothing. */
export async function execute(session: Session, place: CheckPlace, request: RunRequest): Promise<Executed> {
  await requireNoSecret(request.command);
  const { slots, mark } = queueFor(session, request.purpose);
  const run = () => runInPlace(session, { ...place, env: { ...place.env, ...mark } }, request);
  return withLock(slots.map(session.team.paths.lock), PATIENT_MS, () => {
    if (!place.isEmpty)
      session.progress(`Running ${request.gate ?? request.purpose}: ${commandLine(request.command, 70)}`);
    return isCheck(request.purpose) ? undisturbed(session, place.path, request, run) : run();
  });
}

/** Executes a command, and records what happened, pass or fail. */
export async function runAndRecord(session: Session, place: CheckPlace, given: RunRequest): Promise<CheckRun> {
  const { team } = session;
  const { timeout: _t, abort: _a, wrapper: _w, installs: _i, script: _s, following, afterwards, ...request } = given;
  const { output, timedOut, refused, ...result } = await execute(session, place, given);
  const log = await maskOutput(lines(output, refused.map(refusalText)));
  const tail = hasPassed(result) ? undefined : causeAndEnd(log, TAIL_LINES, TAIL_CHARS);
  // The record of a run is never run again, so its command need not keep an address.
  const command = maskAddresses(request.command);
  const seen = {
    ...request,
    command,
    commit: place.commit,
    tree: place.tree,
    ...result,
    boxed: session.caller.sandbox && true,
    timedOut: timedOut || undefined,
    tail,
  };
  const extra = await afterwards?.(hasPassed(result));
  const { run } = await session.decide((turn) => {
    const key = request.gateKey ?? request.checkKey;
    const flaky =
      (key &&
        isFlaky([
          ...runsUnder(turn.state, key).filter(({ boxed }) => boxed === seen.boxed),
          { ...result, ...extra },
        ])) ||
      undefined;
    const run = { run: nextId(turn.state.ids, "R"), ...seen, flaky, ...extra };
    const recorded: RunEvent = { type: "run.recorded", ...run };
    return {
      run,
      events: [recorded, ...refusalEvents(refused, { task: run.task }), ...(following?.(turn, recorded) ?? [])],
    };
  });
  bestEffort(() => replaceFile(join(team.paths.logs, `${run.run}.log`), log));
  return run;
}

/** Each run's real outcome and the end of its output, beside whatever was claimed for it. */
export function describeFailures(runs: readonly CheckRun[]): string {
  // One run can answer for a check and a gate.
  const distinct = new Map(
    runs.map((run) => [run.run, { ...run, claimed: runs.find((each) => each.run === run.run)?.claimed }]),
  );
  return lines(
    [...distinct.values()].map((run) =>
      lines(
        `${run.gate ? `Gate ${run.gate}` : run.purpose} (${run.run}) ${outcomeOf(run)}: ${commandLine(run.command, 200)}`,
        run.claimed && `It was claimed to give: ${commandLine(run.claimed, 200)}`,
        run.tail || undefined,
        (run.tail?.split("\n").length ?? 0) >= TAIL_LINES &&
          `That is part of its output; \`teamwork trace ${run.run}\` has the rest.`,
      ),
    ),
  );
}

export function runFailure(code: string, message: string, hint: string, runs: readonly CheckRun[]): Failure {
  return refusal(code, message, hint).with({ detail: describeFailures(failedRuns(runs)), data: { runs } });
}
