import type { TeamEvent } from "./events.ts";
import type { Slice } from "./slice.ts";

/** In any event, a text in one of these fields is an id: it is never given out again, and `trace` finds the event by it. */
const ID_FIELDS = [
  "task",
  "pr",
  "run",
  "criterion",
  "test",
  "override",
  "question",
  "redline",
  "dispute",
  "decision",
  "laneRun",
];

/** The highest number given out under each prefix. Ids are never reused, so it only grows. */
export type Ids = Record<string, number>;

export function formatId(prefix: string, number: number): string {
  return `${prefix}-${String(number).padStart(4, "0")}`;
}

export function idNumber(id: string): number {
  return Number(id.slice(id.lastIndexOf("-") + 1));
}

export function nextId(taken: Ids, prefix: string): string {
  return formatId(prefix, (taken[prefix] ?? 0) + 1);
}

/** The ids that an event carries. */
export function idsIn(event: TeamEvent): string[] {
  const found: string[] = [];
  for (const field of ID_FIELDS) {
    const id: unknown = Reflect.get(event, field);
    if (typeof id === "string") found.push(id);
  }
  return found;
}

export const ids: Slice<Ids> = {
  initial: () => ({}),
  on: {},
  onRecord: (taken, { events }) => {
    for (const event of events) {
      for (const id of event.type === "ledger.gap" ? event.lastIds : idsIn(event)) {
        const prefix = id.slice(0, id.lastIndexOf("-"));
        if (idNumber(id) > (taken[prefix] ?? 0)) taken[prefix] = idNumber(id);
      }
    }
  },
};
