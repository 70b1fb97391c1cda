import { idleInstances, landable, nextWork } from "../lanes/next-work.ts";
import { clearable, nextUrgentTaskless } from "../lanes/taskless.ts";
import type { Reason } from "../loop/reason.ts";
import type { Turn } from "../turn.ts";
import { type Heartbeats, machinesFor } from "./machines.ts";

/** The instances that no supervisor runs, once nothing else is under way. */
export function unservedInstances(turn: Turn, beats: Heartbeats): string[] {
  const { lanes, tasks } = turn.state;
  if (Object.keys(lanes.running).length > 0 || landable(turn).length > 0) return [];
  // One that has a task, and was never started by a supervisor, works in a conversation.
  const isLedByHand = (name: string): boolean =>
    !lanes.last[name] && tasks.count(({ owner, status }) => owner === name && status === "doing") > 0;
  return idleInstances(turn, (name) => machinesFor(beats, name).length === 0 && !isLedByHand(name));
}

/** What the person is told where the next step is for one of them. */
export function unservedWork(turn: Turn, unserved: readonly string[], reasons: readonly Reason[]): string | undefined {
  if (unserved.length === 0) return undefined;
  const chosen = nextUrgentTaskless(turn, unserved) ?? nextWork(turn, unserved);
  const instance = chosen?.instance ?? clearable(turn, reasons).find(({ lane }) => unserved.includes(lane))?.lane;
  if (instance === undefined) return undefined;
  return `${chosen?.task ?? "The team"} waits for ${instance}, which no supervisor runs. Run \`teamwork up --agents ${instance}\` on another machine, or start this one again without --agents.`;
}
