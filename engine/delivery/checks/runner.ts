import { join } from "node:path";
import { type Failure, refusal } from "../../failure.ts";
import { runEnvironment } from "../../project/environment.ts";
import type { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { Actor } from "../../system/process/box.ts";
import { type Execution, runShell } from "../../system/process/shell.ts";
import { maskAddresses, maskOutput, requireNoSecret } from "../../system/secrets/mask.ts";
import { causeAndEnd } from "../../team/checks/cause.ts";
import { type CheckRun, outcomeOf, type RunEvent } from "../../team/checks/run.ts";
import type { TeamEvent } from "../../team/events.ts";
import { nextId } from "../../team/ids.ts";
import { refusalText } from "../../team/sandbox/access.ts";
import { refusalEvents } from "../../team/sandbox/rules.ts";
import type { Turn } from "../../team/turn.ts";
import { commandLine, lines } from "../../text.ts";

/** A folder to run in, and the revision that it holds. */
export interface CheckPlace extends Partial<Revision> {
  path: string;
  env?: NodeJS.ProcessEnv;
  /** For a box: a folder that it may write too, and who its `teamwork` commands act as. */
  writable?: string[];
  actor?: Actor;
}

export type RunRequest = Omit<CheckRun, "run" | "commit" | "tree" | "exit" | "timedOut" | "ms" | "digest" | "tail"> & {
  /** Seconds, in place of `RunTimeoutMinutes`. */
  timeout?: number;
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

/** Executes a command in its turn under `MaxParallelRuns`, and records what happened, pass or fail. */
export async function runAndRecord(
  session: Session,
  place: CheckPlace,
  { timeout, abort, wrapper = [], installs, following, afterwards, ...request }: RunRequest,
): Promise<CheckRun> {
  const { team, settings } = session;
  await requireNoSecret(request.command);
  const label = `${request.gate ?? request.purpose}: ${commandLine(request.command, 70)}`;
  const { slots, mark } = queueFor(session, request.purpose);
  const { output, timedOut, refused, ...result } = await withLock(slots.map(team.paths.lock), PATIENT_MS, async () => {
    session.progress(`Running ${label}`);
    const { path: checkout, writable, actor } = place;
    const given = { ...place.env, ...mark };
    const box = await session.caller.sandbox?.open({ checkout, writable, actor, env: given });
    const env = box?.env ?? { ...runEnvironment(team, checkout), ...given };
    const timeoutMs = (timeout ?? settings.RunTimeoutMinutes * 60) * 1000;
    let execution: Execution | undefined;
    try {
      execution = await runShell(
        expandHome(request.command),
        checkout,
        env,
        timeoutMs,
        [...wrapper, ...(box?.words ?? [])],
        abort,
      );
      return { ...execution, refused: box?.refused ?? [] };
    } finally {
      await box?.close({ shareDownloads: execution?.exit === 0 ? installs : undefined });
    }
  });
  const log = await maskOutput(lines(output, refused.map(refusalText)));
  const tail = result.exit === 0 ? undefined : causeAndEnd(log, TAIL_LINES, TAIL_CHARS);
  // The record of a run is never run again, so its command need not keep an address.
  const command = maskAddresses(request.command);
  const seen = {
    ...request,
    command,
    commit: place.commit,
    tree: place.tree,
    ...result,
    timedOut: timedOut || undefined,
    tail,
  };
  const extra = await afterwards?.(result.exit === 0);
  const { run } = await session.decide((turn) => {
    const run = { run: nextId(turn.state.ids, "R"), ...seen, ...extra };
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
  return lines(
    runs.map((run) =>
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

export function failedRuns(runs: readonly CheckRun[]): CheckRun[] {
  return runs.filter((run) => run.exit !== 0);
}

export function runFailure(code: string, message: string, hint: string, runs: readonly CheckRun[]): Failure {
  return refusal(code, message, hint).with({ detail: describeFailures(failedRuns(runs)), data: { runs } });
}
