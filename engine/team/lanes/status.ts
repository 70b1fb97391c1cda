import { oneLine, table } from "../../text.ts";
import { redLineOn } from "../person/stops.ts";
import { type Heartbeats, isRunLost } from "../shared/machines.ts";
import type { TeamState } from "../state.ts";
import { isAssigned, isBeingWorked } from "../tasks/task.ts";
import type { LaneEnding, WorkKind } from "./state.ts";
import { duration } from "./usage.ts";

export interface LaneStatus {
  agent: string;
  status: "running" | "waiting" | "done" | "failed" | "lost";
  work?: WorkKind;
  task?: string;
  /** When it came to this status. */
  since?: string;
  note?: string;
}

/** Why a run that is not held against its lane came to an end. */
const CUT_SHORT: Partial<Record<LaneEnding, string>> = {
  stopped: "its last run was ended from outside",
  "rate-limited": "rate-limited",
  unavailable: "its provider is unavailable",
};

/** `supervised` says whether the supervisor of this `machine` still lives, and `beats` whether those of the others do. */
export function laneStatuses(
  state: TeamState,
  supervised: boolean,
  machine?: string,
  beats?: Heartbeats,
): LaneStatus[] {
  const { roster, lanes, tasks } = state;
  const held = tasks.filter((task) => task.owner !== undefined);
  return roster.instances.map(({ name: agent }): LaneStatus => {
    const run = lanes.running[agent];
    if (run?.machine !== undefined && run.machine !== machine) {
      const isLost = beats !== undefined && isRunLost(beats, run);
      const note = isLost ? `its machine, ${run.machine}, is gone` : `on ${run.machine}`;
      return { agent, status: isLost ? "lost" : "running", work: run.work, task: run.task, since: run.at, note };
    }
    if (run)
      return {
        agent,
        status: supervised ? "running" : "lost",
        work: run.work,
        task: run.task,
        since: run.at,
        note: supervised ? undefined : "its supervisor is gone",
      };
    const last = lanes.last[agent];
    const inHand = held.find(
      (task) => task.claim?.by === agent || (task.owner === agent && (isBeingWorked(task) || isAssigned(task))),
    );
    if (lanes.stopped.includes(agent))
      return { agent, status: "waiting", task: inHand?.id, note: `stopped; teamwork start ${agent}` };
    const line = redLineOn(state, agent);
    if (line) return { agent, status: "waiting", task: line.task, since: line.at, note: `at the red line ${line.id}` };
    if (!last) return { agent, status: "waiting", task: inHand?.id };
    const { work, task, at: since, ending, message } = last;
    if (ending === "lost") return { agent, status: "lost", work, task, since, note: "its supervisor died" };
    if (last.yield === "nothing" || ["login-failed", "account-refused", "failed-at-once"].includes(ending))
      return { agent, status: "failed", work, task, since, note: message ?? "its last run got nowhere" };
    if (inHand || last.yield === "excused")
      return {
        agent,
        status: "waiting",
        task: inHand?.id,
        since,
        note: last.yield === "excused" ? CUT_SHORT[ending] : undefined,
      };
    return { agent, status: "done", work, task, since };
  });
}

export function laneRows(lanes: readonly LaneStatus[], now: number): string[] {
  const age = (since?: string): string => (since ? duration(now - Date.parse(since)) : "");
  return table(
    lanes.map(({ agent, status, work = "", task = "", since, note = "" }) => [
      `  ${agent}`,
      status,
      `${work} ${task}`.trim(),
      age(since),
      oneLine(note, 80),
    ]),
  );
}

/** The providers' pauses that have not yet run out. */
export function livePauses({ lanes }: TeamState, now: number): TeamState["lanes"]["pauses"] {
  return lanes.pauses.filter(({ until }) => until && Date.parse(until) > now);
}
