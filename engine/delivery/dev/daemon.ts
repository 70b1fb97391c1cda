import { copyFileSync, existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { readCache, sizeOf, withFile } from "../../system/files/read.ts";
import { bestEffort, removeFile, replaceFile } from "../../system/files/write.ts";
import { beatAlone } from "../../system/process/heartbeat.ts";
import { startOwned } from "../../system/process/own.ts";
import { sleep } from "../../system/sleep.ts";

const WATCH_MS = 100;
const MOST_LOG_BYTES = 8 * 1024 * 1024;
const CANNOT_START = 127;

/** What is to run. Its daemon ends it as soon as this file says anything else, or is gone. */
export interface DevOrder {
  token: string;
  /** A task's id, or `base`. */
  target: string;
  path: string;
  command: string;
}

/** The daemon's answer to the order with this token: the command has started, or has ended with `exit`. */
export interface DaemonAnswer {
  token: string;
  exit?: number;
}

/** Gives a daemon its token and its folder. */
export const DAEMON_VARIABLE = "TEAMWORK_DEV_DAEMON";

export type DevFiles = Record<"folder" | "order" | "answer" | "log" | "olderLog" | "running" | "controlLock", string>;

export function devFiles(folder: string): DevFiles {
  return {
    folder,
    order: join(folder, "Order.json"),
    answer: join(folder, "Answer.json"),
    log: join(folder, "Dev.log"),
    olderLog: join(folder, "Dev.1.log"),
    /** The lock that the daemon holds until the last of the command's processes has ended. */
    running: join(folder, "Running.lock"),
    /** The lock that `dev` holds while it starts or stops the daemon. */
    controlLock: join(folder, "Turn.lock"),
  };
}

/** The main function of the detached process that owns the `dev` command. */
export async function runDaemon({ [DAEMON_VARIABLE]: assignment = "", ...env }: NodeJS.ProcessEnv): Promise<void> {
  const [token, folder]: [string, string] = JSON.parse(assignment);
  const files = devFiles(folder);
  const release = await beatAlone(files.running);
  try {
    const order = readCache<DevOrder>(files.order);
    if (!release || order?.token !== token) return;
    const exit = await run(order, files, env);
    if (isWanted(order, files)) replaceFile(files.answer, JSON.stringify({ token, exit } satisfies DaemonAnswer));
  } finally {
    release?.();
  }
}

function isWanted({ token, path }: DevOrder, files: DevFiles): boolean {
  // A landing removes the task's worktree.
  return readCache<DevOrder>(files.order)?.token === token && existsSync(path);
}

async function run(order: DevOrder, files: DevFiles, env: NodeJS.ProcessEnv): Promise<number | undefined> {
  for (const log of [files.log, files.olderLog]) removeFile(log);
  // Input stays open, because many watchers exit when it ends.
  const { child, exit, endTree } = withFile(files.log, "a", (log) =>
    startOwned(
      ["/bin/sh", "-c", order.command],
      { cwd: order.path, env, stdio: ["pipe", log, log] },
      { withDaemons: true },
    ),
  );
  const status = exit.catch(() => CANNOT_START);
  replaceFile(files.answer, JSON.stringify({ token: order.token } satisfies DaemonAnswer));
  while (child.exitCode === null && child.signalCode === null && isWanted(order, files)) {
    if (sizeOf(files.log) > MOST_LOG_BYTES) rotate(files);
    await sleep(WATCH_MS);
  }
  endTree();
  return status;
}

function rotate({ log, olderLog }: DevFiles): void {
  bestEffort(() => {
    copyFileSync(log, olderLog);
    truncateSync(log);
  });
}
