import { statSync } from "node:fs";
import { unlessMissing } from "../files/read.ts";
import { sleep } from "../sleep.ts";
import { pascalCase } from "../text.ts";
import type { TeamPaths } from "./paths.ts";

/** Longer than a dead supervisor's lanes take to be ended, so that its successor doubles none. */
export const SUPERVISOR_STALE_MS = 5000;

const MISSED_BEAT_MS = 3000;

/** When the team's supervisor on this machine last showed that it lives. */
export function lastHeartbeat(paths: TeamPaths): number {
  return unlessMissing(() => statSync(`${paths.supervisor}/Lock`, { throwIfNoEntry: false }))?.mtimeMs ?? 0;
}

export function isSupervised(paths: TeamPaths): boolean {
  return Date.now() - lastHeartbeat(paths) < SUPERVISOR_STALE_MS;
}

/** Whether the caller is an agent that a supervisor started. */
export function isLane(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.TEAMWORK_WORK);
}

/** The settings as the supervisor found them. While it runs they are the ones in force, since a lane can edit the others. */
export function pinnedSettings(paths: TeamPaths): string {
  return `${paths.supervisor}/Settings.json`;
}

/** An instance's log, or the supervisor's own. */
export function laneLog(paths: TeamPaths, name: string): string {
  return `${paths.logs}/${pascalCase(name)}.log`;
}

/** The supervisor watches for this file. Process ids would do nothing from inside a sandbox, and can be reused. */
export function stopRequest(paths: TeamPaths): string {
  return `${paths.supervisor}/Stop`;
}

/** As `isSupervised`, but does not take a supervisor that was killed a moment ago for a live one. */
export async function isAlive(paths: TeamPaths): Promise<boolean> {
  const seen = lastHeartbeat(paths);
  while (isSupervised(paths) && Date.now() - seen < MISSED_BEAT_MS) {
    if (lastHeartbeat(paths) > seen) return true;
    await sleep(50);
  }
  return lastHeartbeat(paths) > seen;
}
