import { spawnSync } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { bestEffort, removeFile, replaceFile } from "../files/write.ts";
import { pipeOf } from "./alive.ts";

/** The signs of life that `liveness.ts` reads. */

export const BEAT_MS = 1000;

/** For a `path` that something else keeps touching. Gives the function that lets go. */
export function holdPipe(path: string): () => void {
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
