import type { Lanes } from "../team/lanes/state.ts";
import { type LaneStatus, laneStatuses } from "../team/lanes/status.ts";
import { isDriverLost, isRunLost, livePeers } from "../team/shared/machines.ts";
import type { WorkflowRun } from "../team/workflows/state.ts";
import { isSupervised } from "./supervision.ts";
import type { Team } from "./team.ts";

/** What lives, on this machine now and on the others as of the team's last read. */

export function isRunAlive({ paths, machine }: Team, run: Lanes["running"][string]): boolean {
  if (!machine || (run.machine ?? machine.name) === machine.name) return isSupervised(paths);
  const beats = machine.store.heard?.beats;
  return !beats || !isRunLost(beats, run);
}

/** Whether a task's branch is worked on at another machine of a shared team. */
export function isPlacedElsewhere({ state, machine }: Team, task: string): boolean {
  return machine !== undefined && (state.sharedCode.machines[task] ?? machine.name) !== machine.name;
}

/** For a run whose driver may be on any machine of a shared team. */
export function hasLostDriver({ machine, head }: Team, root: WorkflowRun): boolean {
  const heard = machine?.store.heard;
  return heard !== undefined && heard.seq >= head.seq && isDriverLost(heard.beats, root);
}

export function laneStatusesOf({ state, paths, machine }: Team): LaneStatus[] {
  return laneStatuses(state, isSupervised(paths), machine?.name, machine?.store.heard?.beats);
}

/** The other machines on which a supervisor runs. */
export function supervisedElsewhere({ machine }: Team): string[] {
  const beats = machine?.store.heard?.beats;
  return (beats ? livePeers(beats) : []).map((peer) => peer.machine).filter((name) => name !== machine?.name);
}
