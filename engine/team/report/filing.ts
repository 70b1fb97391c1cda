import type { TeamEvent } from "../events.ts";

/** The fields of a task that its self-check and its review hold it to. */
export const TASK_BAR = ["verify", "accept", "forbid", "paths", "bug", "reviewers"] as const;

const ALWAYS =
  /^(criterion\.(set|removed|reopened)|test\.removed|gate\.(set|removed|flipped)|setup\.(replaced|cleared)|layers\.required|instance\.retired|override\.recorded|alert\.dismissed|alerts\.suppressed|landing\.waived|branch\.archived|check\.skipped|brief\.answered)$/;

/** The events that `loweredBars` looks at. */
export function mayLowerBar(event: TeamEvent): boolean {
  if (event.type === "run.recorded") return Boolean(event.flaky);
  if (event.type === "files.kept") return event.paths.length > 0;
  if (event.type === "task.changed") return TASK_BAR.some((field) => field in event.changes);
  if (event.type !== "task.closed") return ALWAYS.test(event.type);
  return event.how !== "imported" && Boolean(event.movedBar || !event.reviewedBy?.length);
}
