import { refusal } from "../../failure.ts";
import type { Lanes } from "../lanes/state.ts";
import type { TeamState } from "../state.ts";
import type { WorkflowRun } from "../workflows/state.ts";

/** Which of a shared team's machines live, and what follows where one does not. No safety depends on judging that right. */

export const BEAT_MS = 2000;
/** A supervisor that is silent for this long leads no more. */
export const SILENT_MS = 10_000;
/** After this long, its work goes to the others. */
export const LOST_MS = 30_000;

/** A supervisor that has not taken its leave. With no `agents`, it runs every instance that no other names. */
interface Peer {
  machine: string;
  agents: readonly string[] | null;
  seenAt: number;
}

/** The signs of life in the database at one moment, by its clock. They are not in the ledger. */
export interface Heartbeats {
  now: number;
  /** Before this, no heartbeat could get through, or be seen. */
  heardSince: number;
  /** The longest-running first. */
  supervisors: Peer[];
  /** The workflow drivers that were heard within `LOST_MS`. */
  drivers: string[];
}

type Run = Lanes["running"][string];

/** False just after an outage, when the others have not had time to send a heartbeat. */
function canJudge({ now, heardSince }: Heartbeats): boolean {
  return now - heardSince >= SILENT_MS;
}

export function livePeers({ now, supervisors }: Heartbeats): Peer[] {
  return supervisors.filter(({ seenAt }) => now - seenAt < SILENT_MS);
}

export function lostPeers(beats: Heartbeats): Peer[] {
  return canJudge(beats) ? beats.supervisors.filter(({ seenAt }) => beats.now - seenAt >= LOST_MS) : [];
}

/** Those that live, and those that may yet come back to their work. */
export function expectedPeers(beats: Heartbeats): Peer[] {
  const lost = lostPeers(beats);
  return beats.supervisors.filter((peer) => !lost.includes(peer));
}

/** For a run on another machine. One that has only just begun may be newer than the heartbeats. */
export function isRunLost(beats: Heartbeats, { machine, at }: Run): boolean {
  const isOld = beats.now - Date.parse(at) >= SILENT_MS;
  return isOld && canJudge(beats) && !expectedPeers(beats).some((peer) => peer.machine === machine);
}

/** `beats` must be no older than the state that `root` is from. */
export function isDriverLost(beats: Heartbeats, { driver }: WorkflowRun): boolean {
  return driver !== undefined && canJudge(beats) && !beats.drivers.includes(driver);
}

/**
 * The machines that may run an instance; with none given, one that is yet to be hired. They are those that name it, or
 * else those with no list, or else the lead, as it stands in for a lost machine.
 */
export function machinesFor(beats: Heartbeats, instance = ""): string[] {
  const expected = expectedPeers(beats);
  const wasRun = lostPeers(beats).some(({ agents }) => agents?.includes(instance) ?? true);
  const choices = [
    expected.filter(({ agents }) => agents?.includes(instance)),
    expected.filter(({ agents }) => agents === null),
    wasRun ? livePeers(beats).slice(0, 1) : [],
  ];
  return choices.find((peers) => peers.length > 0)?.map(({ machine }) => machine) ?? [];
}

/** A lane that was only suspended or cut off wakes to find that the team has gone on, perhaps under its very name. */
export function requireRunStands({ lanes }: TeamState, instance: string, machine: string): void {
  const [running, last] = [lanes.running[instance], lanes.last[instance]];
  const latest = running ?? last;
  if ((latest?.machine ?? machine) === machine && (running || last?.ending !== "lost")) return;
  const message = `This run of ${instance} was given up for lost, and the team has gone on without it.`;
  throw refusal("run-given-up", message, "End your turn now. What you had not pushed is kept on this machine.");
}

/** Two machines never have a task's branch while its holder is at work on it. */
export function requireNotWorkedElsewhere({ lanes, tasks }: TeamState, id: string, machine: string): void {
  const run = lanes.running[tasks.get(id)?.owner ?? ""];
  if (run?.task !== id || (run.machine ?? machine) === machine) return;
  const message = `${run.instance} is at work on ${id}, on the machine ${run.machine}.`;
  throw refusal("worked-elsewhere", message, `Leave it there, or first run \`teamwork stop ${run.instance}\`.`);
}
