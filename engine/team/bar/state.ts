/** One file of the bar that a task changes. */
export interface BarChange {
  path: string;
  what: "test" | "settings" | "script";
  /**
   * `extended`: it only gained something. `fewer` stands for tests that no longer run, though no such file changed, and
   * `outdated` for an earlier brief's criterion or test, whose id is then the path.
   */
  how: "added" | "extended" | "changed" | "deleted" | "fewer" | "outdated";
  /** Names what it has become, so that an acceptance outlasts a round only if that stays. */
  blob: string;
  /** For a manifest: the scripts that it changes. */
  scripts?: string[];
  /** Who must accept it, if the bar is lower for it. */
  needs?: "reviewer" | "ceo";
}

/** Why a check asks less of the work than it did. */
export interface Lowering {
  /** `gate test`, `AC-1`, `TS-0001` or `verify`. */
  check: string;
  why: string;
  run?: string;
}

export interface BarComparison {
  changes: BarChange[];
  lowerings: Lowering[];
}

export interface AcceptedChange {
  path: string;
  blob: string;
  reason: string;
}

export type BarEvent = { type: "bar.accepted"; task: string; accepted: AcceptedChange[] };
