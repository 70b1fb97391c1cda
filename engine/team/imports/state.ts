import type { Slice } from "../slice.ts";
import type { Priority } from "../tasks/task.ts";

export type BacklogFormat = "beads" | "backlog-md" | "task-master";

/** `held` work is open and set aside; a `deleted` record only ever drops a task that came in earlier. */
export type ItemStatus = "open" | "held" | "done" | "dropped" | "deleted";

/** What the source said of a task when it was last taken in. The next import applies only what differs from it. */
export interface SourceState {
  /** The item's key, in a field that is stored as it is: masked, it would not be found again. */
  ref: string;
  task: string;
  /** The closed task that this one replaces, after the source reopened the item. */
  follows?: string;
  standing: ItemStatus;
  priority: Priority;
  deps: string[];
  /** Of the title, body and acceptance points. The task's own texts will not do: they are masked, and edited. */
  digest: string;
}

export type ImportEvent = {
  type: "backlog.imported";
  backlog: string;
  format: BacklogFormat;
  path: string;
  /** Only those that are new or changed. */
  sightings: SourceState[];
};

export const sightingsSubject = (backlog: string): string => `backlog:${backlog}`;

/** The backlogs that were imported, and where each was read from last. */
export const backlogs: Slice<{ name: string; format: BacklogFormat; path: string }[]> = {
  initial: () => [],
  files: (event) => (event.type === "backlog.imported" ? [sightingsSubject(event.backlog)] : undefined),
  on: {
    "backlog.imported": (known, { backlog: name, format, path }) => {
      const at = known.findIndex((each) => each.name === name);
      if (at >= 0) known.splice(at, 1);
      known.unshift({ name, format, path });
    },
  },
};
