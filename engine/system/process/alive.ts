import { constants, lstatSync, statSync } from "node:fs";
import { sha256 } from "../../digest.ts";
import { unlessMissing, withFile } from "../files/read.ts";
import { sleep } from "../sleep.ts";

/**
 * Whether another process lives, without process ids, which a sandbox hides. It touches a file, and holds a named pipe
 * open. The pipe tells a suspended process from a dead one, since the system closes it only at death. The file covers
 * the moment in which work passes between two processes, and a reader that has a /tmp of its own.
 */

export const SILENCE_MS = 5000;

/** Outside the project, where a tool that reads every file would hang on it and `git clean` would remove it. */
export function pipeOf(path: string): string {
  return `/tmp/teamwork-${sha256(path).slice(0, 32)}`;
}

export function lastBeat(path: string): number {
  return unlessMissing(() => statSync(path, { throwIfNoEntry: false }))?.mtimeMs ?? 0;
}

function isHeld(path: string): boolean {
  try {
    const pipe = pipeOf(path);
    const stat = lstatSync(pipe, { throwIfNoEntry: false });
    if (!stat?.isFIFO() || stat.uid !== process.getuid?.()) return false;
    // A pipe that nobody reads cannot be opened this way.
    return withFile(pipe, constants.O_WRONLY | constants.O_NONBLOCK, () => true);
  } catch {
    return false;
  }
}

/** Answers at once, and so takes a process that was killed a moment ago for a live one. */
export function seemsAlive(path: string, silenceMs = SILENCE_MS): boolean {
  return Date.now() - lastBeat(path) < silenceMs || isHeld(path);
}

/** Watches until the process shows that it lives, or has been silent too long. */
export async function provesAlive(path: string): Promise<boolean> {
  const [seen, deadline] = [lastBeat(path), Date.now() + SILENCE_MS];
  for (; !isHeld(path) && lastBeat(path) <= seen; await sleep(25))
    if (Date.now() > deadline || !seemsAlive(path)) return false;
  return true;
}
