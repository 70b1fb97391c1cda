import { lastBeat, SILENCE_MS, seemsAlive } from "../system/process/alive.ts";
import { pascalCase } from "../text.ts";
import type { TeamPaths } from "./paths.ts";

/** Longer than a dead supervisor's lanes take to be ended, so that its successor doubles none. */
export const SUPERVISOR_STALE_MS = SILENCE_MS;

/** Touching this lock is the supervisor's heartbeat. */
export function supervisorLock(paths: TeamPaths): string {
  return `${paths.supervisor}/Lock`;
}

/** When the team's supervisor on this machine last showed that it lives. */
export function lastHeartbeat(paths: TeamPaths): number {
  return lastBeat(supervisorLock(paths));
}

/** A suspended supervisor counts, since its lanes go on. */
export function isSupervised(paths: TeamPaths): boolean {
  return lastHeartbeat(paths) > 0 && seemsAlive(supervisorLock(paths));
}

/** Whether the caller is an agent that a supervisor started. */
export function isLane(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.TEAMWORK_WORK);
}

/** In a box, names the socket behind which the supervisor carries out `teamwork` commands. */
export const SOCKET_VARIABLE = "TEAMWORK_SOCKET";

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
