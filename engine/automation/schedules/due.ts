import type { Session } from "../../project/session.ts";
import type { BackgroundWork } from "../../system/background-work.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { TeamState } from "../../team/state.ts";
import { timetableOf } from "./base.ts";
import type { Schedule } from "./definition.ts";

/** As with cron, a schedule that is first seen during one of its minutes runs in that minute. */
const LOOK_BACK_MS = 60_000;
/** How often a schedule that is due again, but has not ended yet, is looked at. */
const OVERDUE_MS = 1000;

export function isEnabled({ schedules }: TeamState, { name, enabled }: Schedule): boolean {
  return schedules.find((each) => each.name === name)?.enabled ?? enabled;
}

/** The moment after which its next time counts; nothing until it has been seen. */
export function countedFrom({ schedules }: TeamState, { name }: Schedule): number | undefined {
  const since = schedules.find((each) => each.name === name)?.since;
  return since === undefined ? undefined : Date.parse(since);
}

/**
 * Runs what is due on the base's definitions, and gives the time at which the next is due. However many of its times
 * were missed, a schedule runs once. Commands go on among `underWay`, so that a slow one holds up no other; without
 * that, this returns when they have ended. It costs one git call when idle.
 */
export async function runDueSchedules(
  session: Session,
  { startup, underWay }: { startup: boolean; underWay?: BackgroundWork },
): Promise<number | undefined> {
  const calledAt = Date.now();
  const { schedules } = await timetableOf(session);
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
