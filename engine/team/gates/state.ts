import type { Slice } from "../slice.ts";
import { Subject } from "../subjects.ts";

export type GateEvent =
  | { type: "gate.set"; gate: string; command: string; awaits?: string; before?: string }
  /** One that is set `aside` is named in every report, until it is set again. */
  | { type: "gate.removed"; gate: string; reason?: string; aside?: boolean }
  | ({ type: "base.examined" } & Examination)
  | { type: "gates.waived"; reason: string }
  | { type: "setup.added"; command: string }
  | { type: "setup.cleared" }
  /** The steps that follow stand in place of those that it `was`. */
  | { type: "setup.replaced"; was: string[] }
  /** Its author or a reviewer says that this was not checked. */
  | { type: "check.skipped"; task: string; text: string }
  | { type: "gate.flipped"; gate: string; task: string; runs: string[] }
  /** Of the base by itself. A pass is recorded only after a failure. */
  | { type: "base.failed"; base?: string; commit: string; gates: string[]; runs: string[] }
  | { type: "base.passed"; base?: string; commit: string };

/** How the base stood before any agent worked on a brief. */
export interface Examination {
  /** 0 for tasks that were given with none. */
  brief: number;
  /** What failed, and the question about it. */
  red?: string[];
  question?: string;
  /** The person has asked for one: it is `wanted` until the gates have been run again, and then `filed`. */
  repair?: "wanted" | "filed";
}

export interface Gate {
  name: string;
  command: string;
  /** The manifest that a new project must have before it can run. */
  awaits?: string;
}

export interface Gates {
  /** In the order that they run. */
  list: Gate[];
  /** The CEO's reason for having none. */
  waiver?: string;
  /** Steps that follow `Worktree.Setup`. */
  setup?: string[];
  setupReplaced?: boolean;
  /** Detection does not bring these back. */
  removed?: string[];
  aside?: Gate[];
  examined?: Record<number, Examination>;
  /** The gates that failed on a base, and have not been seen to pass there since. */
  failing?: { base?: string; gate: string }[];
}

/** A failure says nothing of a gate that has since been changed or removed. */
function forgetFailure(state: Gates, gate: string): void {
  state.failing = state.failing?.filter((each) => each.gate !== gate);
}

function noteFailures(state: Gates, base: string | undefined, failed: readonly string[] = []): void {
  state.failing = [
    ...(state.failing ?? []).filter((each) => each.base !== base),
    ...failed.map((gate) => ({ base, gate })),
  ];
}

export const gates: Slice<Gates> = {
  initial: () => ({ list: [] }),
  files(event) {
    if (event.type === "check.tried") return [Subject.runs(event.checkKey)];
    if (event.type !== "run.recorded") return undefined;
    const key = event.gateKey ?? event.checkKey;
    return [...(key ? [Subject.runs(key)] : []), ...(event.listened ? [Subject.listened(event.command)] : [])];
  },
  on: {
    "gate.set": (state, { gate: name, command, awaits, before }) => {
      const at = state.list.findIndex((gate) => gate.name === name || gate.name === before);
      const gate = { name, command, ...(awaits && { awaits }) };
      state.list.splice(at < 0 ? state.list.length : at, state.list[at]?.name === name ? 1 : 0, gate);
      state.waiver = undefined;
      state.aside &&= state.aside.filter((each) => each.name !== name);
      forgetFailure(state, name);
    },
    "gate.removed": (state, { gate, aside }) => {
      if (aside) state.aside = [...(state.aside ?? []), ...state.list.filter(({ name }) => name === gate)];
      state.list = state.list.filter(({ name }) => name !== gate);
      state.removed = [...(state.removed ?? []), gate];
      forgetFailure(state, gate);
    },
    "base.examined": (state, { type: _, ...examination }) => {
      state.examined = { ...state.examined, [examination.brief]: examination };
    },
    "base.failed": (state, { base, gates: failed }) => noteFailures(state, base, failed),
    "base.passed": (state, { base }) => noteFailures(state, base),
    "branch.cut": (state, { base }) => noteFailures(state, base),
    "base.changed": (state) => noteFailures(state, undefined),
    "setup.added": (state, { command }) => Object.assign(state, { setup: [...(state.setup ?? []), command] }),
    "setup.cleared": (state) => Object.assign(state, { setup: undefined, setupReplaced: undefined }),
    "setup.replaced": (state) => Object.assign(state, { setup: undefined, setupReplaced: true }),
    "gates.waived": (state, { reason }) => {
      state.waiver = reason;
    },
  },
};
