import type { Slice } from "../slice.ts";

/** In each, `key` is the schedule's name. */
export type ScheduleEvent =
  /** First seen on the base; it is due at each of its times after `since`. */
  | { type: "schedule.armed"; key: string; since: string }
  /** Whoever appends this runs the command, so that two supervisors never both do. */
  | { type: "schedule.claimed"; key: string }
  | ({ type: "schedule.ran"; key: string } & ScheduleResult)
  | { type: "schedule.switched"; key: string; enabled: boolean };

export interface ScheduleResult {
  run?: string;
  exitCode?: number;
  /** Who got the message; empty where the condition did not hold. */
  delivered: string[];
  /** Why the command did not run, or the condition gave no answer. */
  error?: string;
}

interface ScheduleState {
  name: string;
  since: string;
  /** Set by `cron enable` or `cron disable`, over what the file says. */
  enabled?: boolean;
  last?: ScheduleResult & { at: string };
}

function update(all: ScheduleState[], name: string, at: string, changes: Partial<ScheduleState>): void {
  const known = all.find((each) => each.name === name);
  if (known) Object.assign(known, changes);
  else all.push({ name, since: at, ...changes });
}

export const schedules: Slice<ScheduleState[]> = {
  initial: () => [],
  on: {
    "schedule.armed": (all, { key, since }) => update(all, key, since, { since }),
    "schedule.claimed": (all, { key }, { at }) => update(all, key, at, { since: at }),
    "schedule.ran": (all, { type: _, key, ...result }, { at }) => update(all, key, at, { last: { ...result, at } }),
    "schedule.switched": (all, { key, enabled }, { at }) => update(all, key, at, { enabled, since: at }),
  },
};
