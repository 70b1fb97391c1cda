import type { Slice } from "./slice.ts";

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

function take(taken: Ids, id: string): void {
  const prefix = id.slice(0, id.lastIndexOf("-"));
  if (idNumber(id) > (taken[prefix] ?? 0)) taken[prefix] = idNumber(id);
}

export const ids: Slice<Ids> = {
  initial: () => ({}),
  on: {
    "task.added": (taken, event) => take(taken, event.task),
    "task.submitted": (taken, event) => take(taken, event.pr),
    "run.recorded": (taken, event) => take(taken, event.run),
    "criterion.set": (taken, event) => take(taken, event.criterion),
    "test.added": (taken, event) => take(taken, event.test),
    "override.recorded": (taken, event) => take(taken, event.override),
    "ledger.gap": (taken, event) => {
      for (const id of event.lastIds) take(taken, id);
    },
  },
};
