import { criteria } from "./criteria/state.ts";
import type { Happening } from "./events.ts";
import { gates } from "./gates/state.ts";
import { ids } from "./ids.ts";
import { origin } from "./origin.ts";
import { overrides } from "./overrides/state.ts";
import { slots } from "./pulse/state.ts";
import { activity, roster } from "./roster/state.ts";
import { landed, landings, tasks, worktrees } from "./tasks/state.ts";
import { testing } from "./testing/state.ts";

export const SLICES = {
  origin,
  ids,
  roster,
  activity,
  tasks,
  worktrees,
  landings,
  landed,
  gates,
  criteria,
  testing,
  overrides,
  slots,
};

export type SliceName = keyof typeof SLICES;

/** Slices hold what is open now. Whatever is closed, long or rarely read is looked up through `past`. */
export type TeamState = { readonly [Name in SliceName]: ReturnType<(typeof SLICES)[Name]["initial"]> } & {
  /** The events filed under a subject by `subjectsOf`, oldest first. */
  past(subject: string): Happening[];
};
