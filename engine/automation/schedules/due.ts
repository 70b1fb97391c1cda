import type { Session } from "../../project/session.ts";
import type { BackgroundWork } from "../../system/background-work.ts";
import { countedFrom, decideDue, isEnabled } from "../../team/schedules/rules.ts";
import type { Decide } from "../../team/turn.ts";
import { schedulesOnBase } from "./base.ts";
import type { Schedule } from "./definition.ts";

/** How often a schedule that is due again, but has not ended yet, is looked at. */
const OVERDUE_MS = 1000;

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

  const atStartup = (from: number): number | undefined => (startup && from < calledAt ? from : undefined);
  const claims: Decide = (turn) =>
    enabled()
      .filter(({ name }) => !underWay?.has(name))
      .flatMap((each) => decideDue(turn, each, each.schedule === STARTUP ? atStartup : (from) => nextTime(each, from)));

  if (claims(session.turn()).length > 0) {
    const events = await session.commit(claims);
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
