import { LOST_MS, SILENT_MS } from "../../team/shared/machines.ts";
import { literal } from "./connection.ts";

/** The statements by which processes show that they live. Each is safe to repeat. */

const ms = (time: string): string => `extract(epoch FROM ${time})::float8 * 1000`;

/** An expression whose value is the team's `Heartbeats`. */
export function heartbeatsOf(team: number): string {
  return `json_build_object('now', ${ms("statement_timestamp()")}, 'heardSince', ${ms("pg_postmaster_start_time()")},
    'supervisors', ARRAY(SELECT json_build_object('machine', machine, 'agents', agents, 'seenAt', ${ms("until")} - ${SILENT_MS})
      FROM teamwork.supervisors WHERE team = ${team} ORDER BY since, machine),
    'drivers', ARRAY(SELECT driver FROM teamwork.drivers
      WHERE team = ${team} AND seen > now() - interval '${LOST_MS} ms' ORDER BY driver))`;
}

/** Without `keepsPlace`, or after a silence, it moves to the end of the list. */
export function supervisorBeat(
  team: number,
  machine: string,
  agents: readonly string[] | undefined,
  keepsPlace: boolean,
): string {
  return `INSERT INTO teamwork.supervisors AS s
    VALUES (${team}, ${literal(machine)}, ${agents ? literal(JSON.stringify(agents)) : "NULL"}, now(), now() + interval '${SILENT_MS} ms')
    ON CONFLICT (team, machine) DO UPDATE SET agents = excluded.agents, until = excluded.until,
      since = CASE WHEN s.until > now() AND ${keepsPlace} THEN s.since ELSE now() END`;
}

/** The last to leave forgets the lost ones too, so that the next to start stands in for nobody. */
export function supervisorLeave(team: number, machine: string): string {
  return `DELETE FROM teamwork.supervisors WHERE team = ${team} AND (machine = ${literal(machine)} OR NOT EXISTS (
    SELECT FROM teamwork.supervisors WHERE team = ${team} AND machine <> ${literal(machine)}
      AND until > now() - interval '${LOST_MS - SILENT_MS} ms'))`;
}

export function driverBeat(team: number, driver: string): string {
  return `INSERT INTO teamwork.drivers VALUES (${team}, ${literal(driver)}, now())
    ON CONFLICT (team, driver) DO UPDATE SET seen = excluded.seen`;
}

export function forgetLostDrivers(team: number): string {
  return `DELETE FROM teamwork.drivers WHERE team = ${team} AND seen < now() - interval '${LOST_MS} ms'`;
}
