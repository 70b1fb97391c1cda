import { spawnSync } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { tryLock } from "../files/lock.ts";
import { bestEffort, removeFile, replaceFile } from "../files/write.ts";
import { sleep } from "../sleep.ts";
import { pipeOf, provesAlive, SILENCE_MS } from "./alive.ts";

/** The signs of life that `alive.ts` reads. */

const BEAT_MS = 1000;

function holdPipe(path: string): () => void {
  const pipe = pipeOf(path);
  spawnSync("mkfifo", ["-m", "600", pipe], { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, stdio: "ignore" });
  let fd: number | undefined;
  bestEffort(() => {
    fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  });
  return () => {
    if (fd === undefined) return;
    bestEffort(() => removeFile(pipe));
    closeSync(fd);
  };
}

/**
 * As `beating`, for something of which there may be only one. Gives the function that lets go, or nothing where another
 * lives. A dead holder is waited out, by which time the processes that it owned have been ended too.
 */
export async function beatAlone(path: string, onLost?: () => void): Promise<(() => void) | undefined> {
  for (; !(await provesAlive(path)); await sleep(100)) {
    const unlock = tryLock(path, SILENCE_MS, { update: BEAT_MS, onLost });
    if (!unlock) continue;
    const letGo = holdPipe(path);
    return () => {
      letGo();
      unlock();
    };
  }
}

/** The last beat is left in place, for work that another process goes on with. */
export async function beating<T>(path: string, work: () => Promise<T>): Promise<T> {
  const beat = (): void => bestEffort(() => replaceFile(path, ""));
  beat();
  const release = holdPipe(path);
  const timer = setInterval(beat, BEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    release();
  }
}

/** Removes what a process that has ended left behind. */
export function forgetBeat(path: string): void {
  for (const each of [path, pipeOf(path)]) bestEffort(() => removeFile(each));
}
