import type { Settings } from "./settings.ts";
import type { Slice } from "./slice.ts";

interface Creation {
  name: string;
  /** The base's tip then. */
  commit?: string;
  /** There was no repository before the team. */
  madeRepository?: boolean;
  staffsOnDemand?: boolean;
  /** The package that the team was started in, where that is not the top of the project. */
  folder?: string;
}

export type OriginEvent =
  | ({ type: "team.created" } & Creation)
  | { type: "settings.changed"; digest: string; settings: Settings }
  | { type: "ledger.repaired"; how: "finished" | "set-aside"; bytes: number; keptAt?: string; padding?: string }
  | { type: "ledger.restored"; records: number; keptAt?: string }
  /** The last record of one store, and the first that the next opens with. `ref` is `file`, or a database's address. */
  | { type: "store.moved"; ref: string }
  /** Records were lost for good. `cited` has the hashes of those that commits on the base still name. */
  | { type: "ledger.gap"; after: number; lastKnown: number; reason: string; cited: string[]; lastIds: string[] };

export interface Origin extends Creation {
  /** The first record's hash. */
  ledgerId: string;
  settings?: Settings;
  /** Of the settings file as it was last recorded. */
  settingsDigest?: string;
  /** The database that the team is in. A ledger file that says so is only a copy. */
  movedTo?: string;
}

export const origin: Slice<Origin> = {
  initial: () => ({ ledgerId: "", name: "" }),
  on: {
    "team.created": (state, { type: _, ...created }, { hash }) => Object.assign(state, created, { ledgerId: hash }),
    "settings.changed": (state, { settings, digest }) => Object.assign(state, { settings, settingsDigest: digest }),
    "store.moved": (state, { ref }) => Object.assign(state, { movedTo: ref === "file" ? undefined : ref }),
  },
};
