import { Connection } from "../../ledger/postgres/connection.ts";
import { driverBeat, forgetLostDrivers } from "../../ledger/postgres/heartbeats.ts";
import type { EventOf } from "../../team/events.ts";
import { BEAT_MS } from "../../team/shared/machines.ts";
import { openRun } from "../../team/workflows/lookup.ts";
import type { SharedTeam } from "./machine.ts";

/**
 * Shows the other machines that this process drives a workflow run, for as long as it does. Call it in the writer's
 * turn, so that the first heartbeat is committed with the record that names the driver.
 */
export async function beatAsDriver(team: SharedTeam, { runId, driver }: EventOf<"workflow.driven">): Promise<void> {
  const { store } = team.machine;
  const id = await store.team();
  await store.connection.query(`${forgetLostDrivers(id)}; ${driverBeat(id, driver)}`);
  const connection = new Connection(store.connection.address);
  const beat = async (): Promise<void> => {
    if (store.isClosed || openRun(team.state, runId)?.driver !== driver) return connection.close();
    // The driver's next record reports a database that is away.
    await connection.query(driverBeat(id, driver)).catch(() => {});
    setTimeout(beat, BEAT_MS).unref();
  };
  setTimeout(beat, BEAT_MS).unref();
}
