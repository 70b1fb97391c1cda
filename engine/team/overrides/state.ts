import type { Slice } from "../slice.ts";

interface Override {
  id: string;
  subject: string;
  /** The codes of the refusals that were overridden, and their words. */
  rules: string[];
  refused: string;
  reason: string;
  by: string;
  at: string;
}

export type OverrideEvent =
  | ({ type: "override.recorded"; override: string; task?: string } & Omit<Override, "id" | "by" | "at">)
  | { type: "override.cleared"; override: string; reason?: string };

/** The overrides in force, by id. */
export const overrides: Slice<Record<string, Override>> = {
  initial: () => ({}),
  on: {
    "override.recorded": (state, { override: id, subject, rules, refused, reason }, { by, at }) => {
      state[id] = { id, subject, rules, refused, reason, by, at };
    },
    "override.cleared": (state, { override }) => delete state[override],
  },
};
