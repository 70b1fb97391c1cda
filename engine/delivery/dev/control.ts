import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { cannotAnswer, nothingToDo, refusal } from "../../failure.ts";
import { runEnvironment } from "../../project/environment.ts";
import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { readCache, readRange, sizeOf } from "../../system/files/read.ts";
import { removeFile, replaceFile } from "../../system/files/write.ts";
import { seemsAlive } from "../../system/process/alive.ts";
import { startDetached } from "../../system/process/own.ts";
import { maskOutput } from "../../system/secrets/mask.ts";
import { sleep } from "../../system/sleep.ts";
import { lastLines } from "../../team/checks/cause.ts";
import { printable } from "../../text.ts";
import { baseCheckout, taskCheckout } from "./checkouts.ts";
import { DAEMON_VARIABLE, type DaemonAnswer, type DevFiles, type DevOrder, devFiles } from "./daemon.ts";

export const BASE = "base";

/** How long a new command is watched, to catch one that fails at once. */
const SETTLE_MS = 700;
const TAIL_BYTES = 64 * 1024;
const TAIL_LINES = 15;
const TAIL_CHARS = 2000;

export interface DevStatus {
  running: boolean;
  target: string;
  worktree: string;
  log: string;
  /** The target that had to end first. */
  stopped?: string;
  /** The end of the log. */
  output?: string;
}

/** In git's folder, since the ports are the whole project's, whichever team or worktree asks. */
function filesOf({ team }: Session): DevFiles {
  return devFiles(join(team.project.gitDir, "Teamwork", "Dev"));
}

function answerTo({ token }: DevOrder, files: DevFiles): DaemonAnswer | undefined {
  const answer = readCache<DaemonAnswer>(files.answer);
  return answer?.token === token ? answer : undefined;
}

async function tailOf({ log }: DevFiles): Promise<string> {
  const text = readRange(log, Math.max(0, sizeOf(log) - TAIL_BYTES)).toString();
  return lastLines(await maskOutput(text), TAIL_LINES, TAIL_CHARS);
}

function statusOf({ target, path }: DevOrder, { log }: DevFiles, running: boolean): DevStatus {
  return { running, target, worktree: path, log };
}

/** Deletes the order file, which stops the daemon, and waits for its processes. Returns the order if it was running. */
async function halt(files: DevFiles): Promise<DevOrder | undefined> {
  const order = seemsAlive(files.running) ? readCache<DevOrder>(files.order) : undefined;
  removeFile(files.order);
  for (const deadline = Date.now() + PATIENT_MS; seemsAlive(files.running); await sleep(20))
    if (Date.now() > deadline)
      throw refusal("dev-stuck", "The command has not ended; it may be suspended.", "Resume or end it.");
  return order;
}

/** Starts a daemon, and waits until its command has run for a moment or has ended. */
async function launch(order: DevOrder, files: DevFiles, env: NodeJS.ProcessEnv): Promise<DaemonAnswer> {
  replaceFile(files.order, JSON.stringify(order));
  const assignment = JSON.stringify([order.token, files.folder]);
  const daemon = startDetached(["dev"], { cwd: "/", env: { ...env, [DAEMON_VARIABLE]: assignment } });
  for (let settled = Number.POSITIVE_INFINITY; ; await sleep(20)) {
    const answer = answerTo(order, files);
    if (answer?.exit !== undefined) return answer;
    if (daemon.hasEnded())
      throw cannotAnswer("dev-lost", "The process that keeps the command ended early.", "Run this again.");
    if (answer) settled = Math.min(settled, Date.now() + SETTLE_MS);
    if (answer && Date.now() >= settled) return answer;
  }
}

/** `target` is a task, or else a name for the session's base. */
export async function startDev(session: Session, target: string): Promise<DevStatus> {
  const { team } = session;
  const command = session.settings.Worktree.DevCommand;
  const devCheckout = await (target.startsWith("T-") ? taskCheckout(session, target) : baseCheckout(session));
  if (command.trim() === "") {
    const hint = `Set Worktree.DevCommand in ${team.paths.settings}, such as to "npm run dev".`;
    throw refusal("no-dev-command", "The project has no command to try it with.", hint);
  }
  const files = filesOf(session);
  return withLock([files.controlLock], PATIENT_MS, async () => {
    const stopped = (await halt(files))?.target;
    await devCheckout.ready();
    const order = { token: randomUUID(), target, path: devCheckout.path, command };
    const { exit } = await launch(order, files, runEnvironment(team, devCheckout.path));
    const output = await tailOf(files);
    if (!exit) return { ...statusOf(order, files, exit === undefined), stopped, output };
    const hint = `Fix the cause, or Worktree.DevCommand, then run this again. Its log is ${files.log}.`;
    throw refusal("dev-failed", `Worktree.DevCommand exited ${exit} in ${devCheckout.path}.`, hint).with({
      detail: output,
    });
  });
}

/** The pages on this machine that the command has named, as a development server does when it starts. */
export function addressesOf({ log }: DevStatus): string[] {
  const printed = printable(readRange(log, 0, TAIL_BYTES).toString());
  const found =
    printed.match(/https?:\/\/(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d{2,5}(\/[\w./-]*[\w/])?(?![\w@])/g) ?? [];
  return [...new Set(found.map((url) => url.replace(/0\.0\.0\.0|\[::\]/, "localhost")))].slice(0, 5);
}

function nothingRuns(more = ""): Error {
  return nothingToDo(
    "dev-not-running",
    `Nothing is running.${more}`,
    "Run `teamwork dev <task>` or `teamwork dev base`.",
  );
}

export async function stopDev(session: Session): Promise<DevStatus> {
  const files = filesOf(session);
  const order = await withLock([files.controlLock], PATIENT_MS, () => halt(files));
  if (!order) throw nothingRuns();
  return { ...statusOf(order, files, false), stopped: order.target };
}

export async function showDev(session: Session): Promise<DevStatus> {
  const files = filesOf(session);
  const order = readCache<DevOrder>(files.order);
  if (order && seemsAlive(files.running)) return { ...statusOf(order, files, true), output: await tailOf(files) };
  const exit = order && answerTo(order, files)?.exit;
  throw nothingRuns(exit === undefined ? "" : ` The command for ${order?.target} exited ${exit}; see ${files.log}.`);
}
