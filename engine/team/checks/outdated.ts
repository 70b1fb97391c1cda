import type { TeamState } from "../state.ts";

/** Each of these changes what a check of its subject would run, or undoes the check. */
const CHANGES = /^(task\.(changed|returned|synced)|criterion\.(set|reopened|removed)|test\.removed)$/;

/** Whether a result that was reached by record `seq` no longer answers for the task, criterion or test that it is about. */
export function isOutdated(state: TeamState, { task, id }: { task?: unknown; id?: unknown }, seq: number): boolean {
  return [task, id].some(
    (subject) =>
      typeof subject === "string" &&
      state.past(subject).some((each) => each.seq > seq && CHANGES.test(each.event.type)),
  );
}
