import type { Slice } from "../slice.ts";
import { Subject } from "../subjects.ts";

export type GateEvent =
  | { type: "gate.set"; gate: string; command: string }
  | { type: "gate.removed"; gate: string; reason?: string }
  | { type: "gates.waived"; reason: string }
  | { type: "setup.added"; command: string }
  | { type: "setup.cleared" }
  | { type: "gate.flipped"; gate: string; task: string; runs: string[] }
  /** Of the base by itself. A pass is recorded only after a failure. */
  | { type: "base.failed"; commit: string; gates: string[]; runs: string[] }
  | { type: "base.passed"; commit: string };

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
  /** The gates that failed on the base, and have not been seen to pass there since. */
  failing?: string[];
}

/** A failure says nothing of a gate that has since been changed or removed. */
function forgetFailure(state: Gates, gate: string): void {
  state.failing = state.failing?.filter((name) => name !== gate);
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
      forgetFailure(state, name);
    },
    "gate.removed": (state, { gate }) => {
      state.list = state.list.filter(({ name }) => name !== gate);
      forgetFailure(state, gate);
    },
    "base.failed": (state, { gates: failing }) => Object.assign(state, { failing }),
    "base.passed": (state) => Object.assign(state, { failing: undefined }),
    "setup.added": (state, { command }) => Object.assign(state, { setup: [...(state.setup ?? []), command] }),
    "setup.cleared": (state) => Object.assign(state, { setup: undefined }),
    "gates.waived": (state, { reason }) => {
      state.waiver = reason;
    },
  },
};
