import type { Slice } from "../slice.ts";
import type { Caps } from "./caps.ts";

export type CapEvent = { type: "cap.raised"; maxRuns: number };

/** The caps of the latest supervisor, and the record from which they count. */
interface Allowance {
  caps?: Partial<Caps>;
  seq: number;
  at: string;
  endedAt?: string;
  /** How it ended, and why. */
  outcome?: string;
  note?: string;
}

export const allowance: Slice<Allowance> = {
  initial: () => ({ seq: 0, at: "" }),
  on: {
    "supervisor.started": (state, { caps }, { seq, at }) =>
      Object.assign(state, { caps, seq, at, endedAt: undefined, outcome: undefined, note: undefined }),
    "cap.raised": (state, { maxRuns }) => Object.assign(state, { caps: { ...state.caps, maxRuns } }),
    "supervisor.ended": (state, { outcome, note }, { at }) => Object.assign(state, { endedAt: at, outcome, note }),
  },
};
