import type { TeamEvent } from "./events.ts";

/** Subjects that are not an id. One without a colon is a list that grows with the team's history. */
export const Subject = {
  closed: "Closed",
  key: (key: string): string => `key:${JSON.stringify(key)}`,
  gateRuns: (gateKey: string): string => `gate:${gateKey}`,
};

/** An event is filed under each id that it carries in one of these fields. */
const ID_FIELDS = ["task", "pr", "run", "criterion", "test", "override"];

export function subjectsOf(event: TeamEvent): string[] {
  const subjects: string[] = [];
  for (const field of ID_FIELDS) {
    const id: unknown = Reflect.get(event, field);
    if (typeof id === "string") subjects.push(id);
  }
  if (event.type === "task.closed") subjects.push(Subject.closed);
  if (event.type === "task.added" && event.key !== undefined) subjects.push(Subject.key(event.key));
  if (event.type === "run.recorded" && event.gateKey) subjects.push(Subject.gateRuns(event.gateKey));
  return subjects;
}
