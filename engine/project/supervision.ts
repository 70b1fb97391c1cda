import { statSync } from "node:fs";
import type { TeamPaths } from "./paths.ts";

/** Longer than a dead supervisor's lanes take to be ended, so that its successor doubles none. */
export const SUPERVISOR_STALE_MS = 5000;

/** When the team's supervisor on this machine last showed that it lives. */
export function lastHeartbeat(paths: TeamPaths): number {
  return statSync(`${paths.supervisor}/Lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

export function isSupervised(paths: TeamPaths): boolean {
  return Date.now() - lastHeartbeat(paths) < SUPERVISOR_STALE_MS;
}

/** Whether the caller is an agent that a supervisor started. */
export function isLane(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.TEAMWORK_WORK);
}
