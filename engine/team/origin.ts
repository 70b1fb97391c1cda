import type { Settings } from "./settings.ts";
import type { Slice } from "./slice.ts";

export type OriginEvent =
  | { type: "team.created"; name: string }
  | { type: "settings.changed"; digest: string; settings: Settings }
  | { type: "ledger.repaired"; how: "finished" | "set-aside"; bytes: number; keptAt?: string; padding?: string }
  | { type: "ledger.restored"; records: number; keptAt?: string }
  /** Records were lost for good. `cited` has the hashes of those that commits on the base still name. */
  | { type: "ledger.gap"; after: number; lastKnown: number; reason: string; cited: string[]; lastIds: string[] };

export interface Origin {
  /** The first record's hash. */
  ledgerId: string;
  name: string;
  settings?: Settings;
  /** Of the settings file as it was last recorded. */
  settingsDigest?: string;
}

export const origin: Slice<Origin> = {
  initial: () => ({ ledgerId: "", name: "" }),
  on: {
    "team.created": (state, { name }, { hash }) => Object.assign(state, { name, ledgerId: hash }),
    "settings.changed": (state, { settings, digest }) => Object.assign(state, { settings, settingsDigest: digest }),
  },
};
