import type { Stamp } from "../events.ts";
import type { Slice } from "../slice.ts";

/** Only a team on several machines records these. */
export type SharedCodeEvent =
  | { type: "branch.placed"; task: string; machine: string }
  /** Commits that are no landing, such as an export, reached the remote's base. */
  | { type: "base.pushed"; commit: string };

interface SharedCode {
  /** The last record after which a machine may need to fetch from the remote. */
  seq: number;
  /** By open task: the machine that has its worktree. */
  machines: Record<string, string>;
}

function moved(state: SharedCode, _: unknown, { seq }: Stamp): void {
  state.seq = seq;
}

export const sharedCode: Slice<SharedCode> = {
  initial: () => ({ seq: 0, machines: {} }),
  on: {
    "store.moved": (state, { ref }, { seq }) => {
      state.seq = seq;
      // On files there is one machine, and it has every branch.
      if (ref === "file") state.machines = {};
    },
    "base.pushed": moved,
    "branch.cut": moved,
    "branch.updated": moved,
    "brief.closed": moved,
    "task.submitted": moved,
    "branch.placed": (state, { task, machine }, { seq }) => {
      if (state.machines[task] !== undefined) state.seq = seq;
      state.machines[task] = machine;
    },
    "task.closed": (state, { task }, { seq }) => {
      state.seq = seq;
      delete state.machines[task];
    },
  },
};
