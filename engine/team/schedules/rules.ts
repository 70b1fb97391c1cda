import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";

/** As with cron, a schedule that is first seen during one of its minutes runs in that minute. */
const LOOK_BACK_MS = 60_000;

export function isEnabled({ schedules }: TeamState, { name, enabled }: { name: string; enabled: boolean }): boolean {
  return schedules.find((each) => each.name === name)?.enabled ?? enabled;
}

/** The moment that its next due time is counted from. Undefined until the schedule has first been seen. */
export function countedFrom({ schedules }: TeamState, { name }: { name: string }): number | undefined {
  const since = schedules.find((each) => each.name === name)?.since;
  return since === undefined ? undefined : Date.parse(since);
}

/** Claims a schedule whose next time has come, or notes that it has been seen. `nextAfter` reads its timetable. */
export function decideDue(
  { state, now }: Turn,
  schedule: { name: string },
  nextAfter: (from: number) => number | undefined,
): TeamEvent[] {
  const since = countedFrom(state, schedule);
  const from = since ?? now - LOOK_BACK_MS;
  if ((nextAfter(from) ?? Infinity) <= now) return [{ type: "schedule.claimed", key: schedule.name }];
  return since === undefined
    ? [{ type: "schedule.armed", key: schedule.name, since: new Date(from).toISOString() }]
    : [];
}
