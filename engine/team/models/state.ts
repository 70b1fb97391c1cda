import type { Slice } from "../slice.ts";

export const HOSTS = ["claude", "codex", "pi", "opencode", "gemini"] as const;
export type ModelHost = (typeof HOSTS)[number];

export interface ModelChoice {
  model?: string;
  host?: ModelHost;
}

/** The event holds the target's whole choice, so one with neither field clears it. */
export type ModelEvent = { type: "model.chosen"; target: string } & ModelChoice;

/** By role or instance. */
export const models: Slice<Record<string, ModelChoice>> = {
  initial: () => ({}),
  on: {
    "model.chosen": (chosen, { target, model, host }) => {
      if (model || host) chosen[target] = { model, host };
      else delete chosen[target];
    },
  },
};
