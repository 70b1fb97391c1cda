export const FORGE_KINDS = ["auto", "github", "gitlab", "gitea", "forgejo"] as const;

export interface RemoteSettings {
  Name: string;
  Host: (typeof FORGE_KINDS)[number];
  Api: string;
  Repository: string;
  RequireCi: boolean | "auto";
  Landing: "auto" | "local" | "host";
}

export interface PanelSettings {
  Title: string;
  /** A program and its arguments. */
  Command: string[];
  RefreshSeconds?: number;
}

export interface Settings {
  Base: string;
  LaneWip: number;
  SlotTtlMinutes: number;
  PulseMinutes: number;
  MaxParallelRuns: number;
  RunTimeoutMinutes: number;
  Providers: Record<string, number>;
  PassEnv: string[];
  NotifyCommand: string;
  RequireApproval: boolean;
  Export: boolean | "auto";
  Worktree: { Root: string; Setup: string | string[]; Rebuild: string; Symlinks: string[]; DevCommand: string };
  Commit: { Subject: string; SignOff: boolean | "auto" };
  Sandbox: { Domains: string[]; Ports: number[]; Read: string[]; RegistryTokens: string[] };
  Memory: { ShortTerm: number; LongTerm: number; Global: number };
  Remote: RemoteSettings;
  Scanners: Record<string, string>;
  Panels: PanelSettings[];
}

/** Settings as a file gives them: only the base has no default. */
export type GivenSettings = { Base: string } & {
  [Key in keyof Settings]?: Key extends "Worktree" | "Commit" | "Sandbox" | "Memory" | "Remote"
    ? Partial<Settings[Key]>
    : Settings[Key];
};

export const DEFAULT_PROVIDER = "default";
export const DEFAULT_PROVIDER_CAP = 32;

export function withDefaults({ Base, ...given }: GivenSettings): Settings {
  return {
    Base,
    LaneWip: 2,
    SlotTtlMinutes: 90,
    PulseMinutes: 5,
    // One for each of four lanes, and one for the landing.
    MaxParallelRuns: 5,
    RunTimeoutMinutes: 30,
    Providers: { [DEFAULT_PROVIDER]: DEFAULT_PROVIDER_CAP },
    PassEnv: [],
    NotifyCommand: "",
    RequireApproval: false,
    Export: "auto",
    Scanners: {},
    Panels: [],
    ...given,
    Worktree: { Root: "", Setup: "", Rebuild: "", Symlinks: [], DevCommand: "", ...given.Worktree },
    Commit: { Subject: "auto", SignOff: "auto", ...given.Commit },
    Sandbox: { Domains: [], Ports: [], Read: [], RegistryTokens: [], ...given.Sandbox },
    Memory: { ShortTerm: 24, LongTerm: 64, Global: 64, ...given.Memory },
    Remote: {
      Name: "origin",
      Host: "auto",
      Api: "",
      Repository: "",
      RequireCi: "auto",
      Landing: "auto",
      ...given.Remote,
    },
  };
}
