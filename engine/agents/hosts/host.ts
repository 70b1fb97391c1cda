import type { Entry, Needs } from "../../system/process/box.ts";
import type { CacheUse } from "../../team/lanes/resuming.ts";
import type { LaneEnding } from "../../team/lanes/state.ts";
import { HOSTS } from "../../team/models/state.ts";
import type { LoginStore } from "./login-store.ts";

export const HOST_NAMES = [...HOSTS, "command"] as const;
type HostName = (typeof HOST_NAMES)[number];

/** One run of one agent. Every path is absolute. */
export interface LaneSpec {
  cwd: string;
  packet: string;
  model?: string;
  /** Added to the environment of its box, or else to the one that the host was found in. */
  env: Record<string, string>;
  /** Without one it has the user's rights. */
  box?: Entry;
  /** Holds the `teamwork` program, for a lane with no box. */
  binFolder: string;
  /** This lane's own folder for policy files, which it can read and not write. */
  scratch: string;
  /** It judges another lane's work, so nothing in that work may configure its host. */
  reviews?: boolean;
  /** Appended to. */
  logPath: string;
  /** Its id, by which its part of the log is found. */
  laneRun?: string;
  timeoutMs: number;
  maxUsd?: number;
  /** The shell command that is the lane, for the host `command`. */
  laneCommand?: string;
  /** Without this, the host saves no conversation where it has a way not to. */
  conversation?: {
    /** Where it is saved, as the host sees it: a box's home, or else a folder of the run's own. */
    folder: string;
    /** The one to go on with. */
    id?: string;
    /** What the host's totals will include of its earlier runs. */
    carried?: Usage;
  };
}

/** What a host does not report is `undefined`, never 0. Input tokens include cached ones. */
export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  usd?: number;
}

type ProcessEnding = Exclude<LaneEnding, "lost">;

/** How the host ended. `finished` does not say that the work was done: only the ledger and git can. */
export interface LaneReport extends Usage {
  ending: ProcessEnding;
  message?: string;
  /** When the provider said to try again, in milliseconds since the epoch. */
  retryAt?: number;
  ms: number;
  model?: string;
  /** The model answered at least once. Of a host that reports no events, this is unknown. */
  answered?: boolean;
  conversation?: { id: string; cache: CacheUse };
}

export interface Lane {
  stop(): void;
  /** What the host has reported so far. */
  usage(): Usage;
  /** Never rejects. By then every process of the lane has ended and its log is written. */
  done: Promise<LaneReport>;
}

export interface ProviderTrouble {
  message: string;
  /** The provider's HTTP status. */
  status?: number;
  retryAt?: number;
}

/** `saying` is a piece of a reply that is still arriving. */
export type Shown = "said" | "saying" | "ran" | "printed" | "noted";

/** What hosts report, in one vocabulary. */
export type HostEvent =
  | { type: Shown; text: string }
  | { type: "model"; model: string }
  | { type: "conversation"; id: string }
  | ({ type: "cached" } & Pick<CacheUse, "hit" | "forAnHour">)
  /** One request's usage. A host that repeats itself names the `request`, which then counts once. */
  | ({ type: "used"; request?: string } & Usage)
  /** The whole run's usage, in place of the sum so far. */
  | ({ type: "totalled" } & Usage)
  | ({ type: "retrying" } & ProviderTrouble)
  | ({ type: "failed" } & ProviderTrouble)
  | { type: "finished" };

interface Launch {
  args: string[];
  env?: Record<string, string>;
}

/** A login that its host renews, and that its lanes therefore share. */
export interface Login {
  store: LoginStore;
  /** The keys of it that a box gets; all, where this is left out. */
  part?: string[];
  /** Where the host looks for it, from the home folder; or in the folder that `folderVariable` names. */
  inBox: string;
  folderVariable?: string;
}

/** What the user has set up for a host to reach its model. */
export interface Account {
  /** Who pays, in words that follow "It bills"; undefined where no login was found. */
  billed?: string;
  needs: Needs;
  login?: Login;
  /** For what is fetched anew for each run, outside the box. */
  fetch?(): Promise<Needs>;
}

/** How a host's conversation is carried from one run to the next. */
export interface Resuming {
  /** It can be told where to save one. The others would add it to the user's own history, unless they are in a box. */
  withoutBox?: boolean;
  /** For a host whose system prompt can come out differently each time that it starts in a checkout. */
  hasSteadyPrompt?(checkout: string): boolean;
  /** A pattern for its one file, from the folder that it is saved in. */
  transcript(id: string): string;
  /** Shell scripts that write that file after a run, and read it before one. `$0` is the host, and `$1` the id. */
  save?: string;
  load?: string;
  /** The totals that the host starts from when it resumes this. */
  carried?(transcript: string): Usage;
  /** For a host whose events do not say. */
  lastRequest?(transcript: string): Pick<CacheUse, "contextTokens" | "model">;
}

export interface Adapter {
  name: HostName;
  title: string;
  /** Looked for on the PATH. */
  program: string;
  /** The oldest version that was seen to complete a task, and the command that brings a newer one. */
  oldest?: { version: string; update: string };
  account(env: NodeJS.ProcessEnv, choice: Pick<LaneSpec, "model" | "laneCommand">): Account;
  /** Whether it reports cost. */
  priced?: boolean;
  resuming?: Resuming;
  /** The packet goes to standard input. May write policy files in `spec.scratch`. */
  launch(spec: LaneSpec, env: NodeJS.ProcessEnv): Launch;
  /** Reads one line of JSON from standard output. Without it, output is plain text and the exit code decides. */
  readEvent?(json: unknown, now: number): HostEvent[];
  /** Finds what a host says only in a line of its standard error. */
  readDiagnostic?(line: string): HostEvent[];
}

/** An adapter, its installed program, and the environment that its lanes start from. */
export interface Host extends Adapter {
  path: string;
  env: NodeJS.ProcessEnv;
}
