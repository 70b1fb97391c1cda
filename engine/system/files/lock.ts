import { mkdirSync, realpathSync, rmdirSync, statSync, utimesSync } from "node:fs";
import { lockSync } from "proper-lockfile";
import { errorCode } from "../../failure.ts";
import { sleep } from "../sleep.ts";
import { bestEffort, inFolderOf } from "./write.ts";

/**
 * Locks here only make processes take turns. Two can hold one after a holder dies or pauses, so nothing may be
 * right only because of a lock: the conditional append and git's own compare-and-swap keep things safe.
 */

/** The shortest time that proper-lockfile allows before a holder with no heartbeat counts as dead. */
export const BRIEF_MS = 2000;
export const PATIENT_MS = 15_000;

/**
 * To learn the disk's precision, proper-lockfile dates a new lock 5 ms past the next second, which would add up to a
 * second to every takeover. That date becomes now, but never a whole second, which would read as a coarse disk.
 * A heartbeat's date stays as given: the holder takes any other for a rival's.
 */
const datedNow = {
  mkdirSync,
  realpathSync,
  statSync,
  rmdirSync,
  utimesSync: (path: string, _: Date, time: Date) => {
    const now = Date.now();
    const probe = time.getTime() > now && time.getTime() % 1000 === 5;
    const dated = probe ? new Date(now % 1000 === 0 ? now - 1 : now) : time;
    utimesSync(path, dated, dated);
  },
};

export function tryLock(
  path: string,
  stale: number,
  { update, onLost }: { update?: number; onLost?(): void } = {},
): (() => void) | undefined {
  let unlock: (() => void) | undefined;
  let lost = false;
  const onCompromised = (): void => {
    lost = true;
    onLost?.();
  };
  try {
    inFolderOf(path, () => {
      unlock = lockSync(path, { lockfilePath: path, realpath: false, stale, update, fs: datedNow, onCompromised });
    });
  } catch (error) {
    if (errorCode(error) === "ELOCKED") return undefined;
    // A rival removed the new lock, taking it for the stale one that it had seen.
    if (errorCode(error) === "ENOENT" && Reflect.get(error as Error, "syscall") !== "mkdir") return undefined;
    throw error;
  }
  return () => {
    if (!lost) bestEffort(() => unlock?.());
  };
}

/** Runs the action under the first of the locks to come free. */
export async function withLock<T>(
  paths: readonly string[],
  stale: number,
  action: (index: number) => Promise<T>,
): Promise<T> {
  for (let round = 0; ; round++) {
    for (const [index, path] of paths.entries()) {
      const release = tryLock(path, stale);
      if (!release) continue;
      try {
        return await action(index);
      } finally {
        release();
      }
    }
    await sleep(2 + Math.random() * Math.min(8 + round * 2, stale / 100));
  }
}
