import type { Slice } from "../slice.ts";

/** A place under a provider's cap, taken by hand for a lane whose work is not a claim. */
interface Slot {
  instance: string;
  provider: string;
  task?: string;
  since: string;
}

export type SlotEvent =
  | { type: "slot.acquired"; instance: string; provider: string; task?: string }
  | { type: "slot.released"; instance: string; task?: string; reason?: string };

function release(state: { held: Slot[] }, test: (slot: Slot) => boolean): void {
  state.held = state.held.filter((slot) => !test(slot));
}

export const slots: Slice<{ held: Slot[] }> = {
  initial: () => ({ held: [] }),
  on: {
    "slot.acquired": (state, { instance, provider, task }, { at }) => {
      release(state, (slot) => slot.instance === instance && slot.task === task);
      state.held.push({ instance, provider, task, since: at });
    },
    "slot.released": (state, { instance, task }) =>
      release(state, (slot) => slot.instance === instance && slot.task === task),
    "instance.retired": (state, { instance }) => release(state, (slot) => slot.instance === instance),
    "task.closed": (state, { task }) => release(state, (slot) => slot.task === task),
  },
};
