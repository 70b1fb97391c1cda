import { refusal } from "../../failure.ts";
import { isRunAlive } from "../../project/liveness.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { sleep } from "../../system/sleep.ts";
import type { TeamEvent } from "../../team/events.ts";
import { BEAT_MS } from "../../team/shared/machines.ts";
import { decideLostRuns } from "../../team/supervisor/upkeep.ts";
import type { Turn } from "../../team/turn.ts";

/** Lanes hold up a move, but only those that live. */

/** Waits until a machine that has a run on record shows that it lives, or until all such are lost. */
export async function awaitSilentMachines(team: SharedTeam): Promise<void> {
  const { store } = team.machine;
  for (const since = store.now(); ; await sleep(BEAT_MS / 2)) {
    await team.replica.catchUp();
    const runs = Object.values(team.state.lanes.running).filter((run) => isRunAlive(team, run));
    const answered = store.heard?.beats.supervisors.filter(({ seenAt }) => seenAt > since) ?? [];
    if (runs.length === 0 || runs.some((run) => answered.some(({ machine }) => machine === run.machine))) return;
  }
}

export function endingLostRuns(team: SharedTeam, turn: Turn): TeamEvent[] {
  const busy = Object.values(turn.state.lanes.running).find((run) => isRunAlive(team, run));
  if (!busy) return decideLostRuns(turn, () => true);
  const message = `${busy.instance} is running on the machine ${busy.machine}.`;
  throw refusal("lanes-running", message, "Run `teamwork down` on every machine first.");
}
