import type { Slice } from "../slice.ts";
import { Subject } from "../subjects.ts";

export type GateEvent =
  | { type: "gate.set"; gate: string; command: string }
  | { type: "gate.removed"; gate: string; reason?: string }
  | { type: "gates.waived"; reason: string }
  | { type: "setup.added"; command: string }
  | { type: "setup.cleared" }
  | { type: "gate.flipped"; gate: string; task: string; runs: string[] };

export interface Gate {
  name: string;
  command: string;
}

export interface Gates {
  /** In the order that they run. */
  list: Gate[];
  /** The CEO's reason for having none. */
  waiver?: string;
  /** Steps that follow `Worktree.Setup`. */
  setup?: string[];
}

export const gates: Slice<Gates> = {
  initial: () => ({ list: [] }),
  files: (event) => (event.type === "run.recorded" && event.gateKey ? [Subject.gateRuns(event.gateKey)] : undefined),
  on: {
    "gate.set": (state, { gate: name, command }) => {
      const known = state.list.find((gate) => gate.name === name);
      if (known) known.command = command;
      else state.list.push({ name, command });
      state.waiver = undefined;
    },
    "gate.removed": (state, { gate }) => {
      state.list = state.list.filter(({ name }) => name !== gate);
    },
    "setup.added": (state, { command }) => Object.assign(state, { setup: [...(state.setup ?? []), command] }),
    "setup.cleared": (state) => Object.assign(state, { setup: undefined }),
    "gates.waived": (state, { reason }) => {
      state.waiver = reason;
    },
  },
};
