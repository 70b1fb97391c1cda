import { spawn } from "node:child_process";
import { copyFileSync, existsSync, truncateSync } from "node:fs";
import { withLock } from "../../system/files/lock.ts";
import { readCache, sizeOf, withFile } from "../../system/files/read.ts";
import { bestEffort, removeFile, replaceFile } from "../../system/files/write.ts";
import { startKeeper } from "../../system/process/own.ts";
import { shellStatus } from "../../system/process/shell.ts";
import { sleep } from "../../system/sleep.ts";
import {
  DAEMON_STALE_MS,
  DAEMON_VARIABLE,
  type DaemonAnswer,
  type DevFiles,
  type DevOrder,
  devFiles,
} from "./files.ts";

const WATCH_MS = 100;
const MOST_LOG_BYTES = 8 * 1024 * 1024;
const CANNOT_START = 127;

/** The command waits for a first line, so that it never runs without something that would end it. */
const WRAPPER = 'read _ && exec sh -c "$1"';

/** The whole life of the detached process behind `dev`. Only it ever signals the command, which it started. */
export async function keep({ [DAEMON_VARIABLE]: assignment = "", ...env }: NodeJS.ProcessEnv): Promise<void> {
  const [token, folder]: [string, string] = JSON.parse(assignment);
  const files = devFiles(folder);
  await withLock([files.running], DAEMON_STALE_MS, async () => {
    const order = readCache<DevOrder>(files.order);
    if (order?.token !== token) return;
    const exit = await run(order, files, env);
    if (isWanted(order, files)) replaceFile(files.answer, JSON.stringify({ token, exit } satisfies DaemonAnswer));
  });
}

function isWanted({ token, path }: DevOrder, files: DevFiles): boolean {
  // A landing removes the task's worktree.
  return readCache<DevOrder>(files.order)?.token === token && existsSync(path);
}

async function run(order: DevOrder, files: DevFiles, env: NodeJS.ProcessEnv): Promise<number | undefined> {
  for (const log of [files.log, files.olderLog]) removeFile(log);
  const ender = startKeeper();
  const child = withFile(files.log, "a", (log) =>
    spawn("/bin/sh", ["-c", WRAPPER, "sh", order.command], {
      cwd: order.path,
      env: { ...env, ...ender.mark },
      detached: true,
      // Input stays open, because many watchers exit when it ends.
      stdio: ["pipe", log, log],
    }),
  );
  let exit: number | undefined;
  const ended = new Promise<number>((resolve) => {
    child.on("error", () => resolve(CANNOT_START));
    child.on("exit", (code, signal) => resolve(shellStatus(code, signal)));
  }).then((code) => {
    exit = code;
  });
  if (child.pid) ender.keep(child.pid);
  child.stdin?.on("error", () => {}).write("\n");
  replaceFile(files.answer, JSON.stringify({ token: order.token } satisfies DaemonAnswer));

  while (exit === undefined && isWanted(order, files)) {
    if (sizeOf(files.log) > MOST_LOG_BYTES) rotate(files);
    await sleep(WATCH_MS);
  }
  ender.endAll();
  await Promise.all([ender.ended, ended]);
  return exit;
}

function rotate({ log, olderLog }: DevFiles): void {
  bestEffort(() => {
    copyFileSync(log, olderLog);
    truncateSync(log);
  });
}
