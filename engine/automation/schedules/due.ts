import type { Session } from "../../project/session.ts";
import type { BackgroundWork } from "../../system/background-work.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { TeamState } from "../../team/state.ts";
import { schedulesOnBase } from "./base.ts";
import type { Schedule } from "./definition.ts";

/** As with cron, a schedule that is first seen during one of its minutes runs in that minute. */
const LOOK_BACK_MS = 60_000;
/** How often a schedule that is due again, but has not ended yet, is looked at. */
const OVERDUE_MS = 1000;

export function isEnabled({ schedules }: TeamState, { name, enabled }: Schedule): boolean {
  return schedules.find((each) => each.name === name)?.enabled ?? enabled;
}

/** The moment that its next due time is counted from. Undefined until the schedule has first been seen. */
export function countedFrom({ schedules }: TeamState, { name }: Schedule): number | undefined {
  const since = schedules.find((each) => each.name === name)?.since;
  return since === undefined ? undefined : Date.parse(since);
}

/**
 * Runs the base's schedules that are due, and returns when the next is due. A schedule runs once, however many times it
 * missed. With `underWay`, commands run in the background, so that a slow one delays no other; without it, this waits
 * for them. It costs one git call when idle.
 */
export async function runDueSchedules(
  session: Session,
  { startup, underWay }: { startup: boolean; underWay?: BackgroundWork },
): Promise<number | undefined> {
  const calledAt = Date.now();
  const { schedules } = await schedulesOnBase(session);
  if (schedules.length === 0) return undefined;
  const { nextTime, STARTUP } = await import("./definition.ts");
  const enabled = (): Schedule[] => schedules.filter((schedule) => isEnabled(session.state, schedule));

  const claims = (now: number): TeamEvent[] =>
    enabled().flatMap((schedule): TeamEvent[] => {
      if (underWay?.has(schedule.name)) return [];
      const since = countedFrom(session.state, schedule);
      const from = since ?? now - LOOK_BACK_MS;
      const due =
        schedule.schedule === STARTUP ? startup && from < calledAt : (nextTime(schedule, from) ?? Infinity) <= now;
      if (due) return [{ type: "schedule.claimed", key: schedule.name }];
      return since === undefined
        ? [{ type: "schedule.armed", key: schedule.name, since: new Date(from).toISOString() }]
        : [];
    });

  if (claims(Date.now()).length > 0) {
    const events = await session.commit(({ now }) => claims(now));
    const won = schedules.filter(({ name }) =>
      events.some((event) => event.type === "schedule.claimed" && event.key === name),
    );
    const { runSchedule } = await import("./run.ts");
    if (underWay) for (const schedule of won) underWay.start(schedule.name, () => runSchedule(session, schedule));
    else await Promise.all(won.map((schedule) => runSchedule(session, schedule)));
  }
  const times = enabled().flatMap((schedule) => {
    const next = nextTime(schedule, countedFrom(session.state, schedule) ?? calledAt);
    return next === undefined ? [] : Math.max(next, underWay?.has(schedule.name) ? Date.now() + OVERDUE_MS : 0);
  });
  return times.length === 0 ? undefined : Math.min(...times);
}
