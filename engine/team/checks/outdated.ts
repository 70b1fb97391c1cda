import type { TeamState } from "../state.ts";

/** Each of these changes what a check of its subject would run, or undoes the check. */
const CHANGES = /^(task\.(changed|returned|synced)|criterion\.(set|reopened|removed)|test\.removed)$/;

/** Whether the task, criterion or test has changed since record `seq`, so that a result from then no longer holds. */
export function isOutdated(state: TeamState, { task, id }: { task?: unknown; id?: unknown }, seq: number): boolean {
  return [task, id].some(
    (subject) =>
      typeof subject === "string" &&
      state.past(subject).some((each) => each.seq > seq && CHANGES.test(each.event.type)),
  );
}
