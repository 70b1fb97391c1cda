export const HOST_NAMES = ["claude", "codex", "pi", "opencode", "gemini", "command"] as const;
export type HostName = (typeof HOST_NAMES)[number];

/** One run of one agent. Every path is absolute. */
export interface LaneSpec {
  cwd: string;
  packet: string;
  model?: string;
  /** Added to the environment that the host was found in. */
  env: Record<string, string>;
  /** Holds the `teamwork` program, and goes first on the lane's PATH. */
  binFolder: string;
  /** This lane's own folder for policy files, outside every checkout and every `writable` folder. */
  scratch: string;
  /** Folders outside `cwd` that its `teamwork` commands write; made if missing. Git's are added from `gitDir`. */
  writable: string[];
  /** Git's common directory. */
  gitDir: string;
  mayEdit: boolean;
  /** The project's own commands, such as its gates, that the lane may run. */
  commands: string[];
  /** Appended to. */
  logPath: string;
  timeoutMs: number;
  maxUsd?: number;
  /** The shell command that is the lane, for the host `command`. */
  laneCommand?: string;
}

/** What a host does not report is `undefined`, never 0. Input tokens include cached ones. */
export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  usd?: number;
}

export type Ending = "finished" | "failed" | "timeout" | "stopped" | "rate-limited" | "login-failed";

/** How the host ended. `finished` does not say that the work was done: only the ledger and git can. */
export interface LaneReport extends Usage {
  ending: Ending;
  message?: string;
  /** When the provider said to try again, in milliseconds since the epoch. */
  retryAt?: number;
  ms: number;
  model?: string;
}

export interface Lane {
  stop(): void;
  /** What the host has reported so far. */
  usage(): Usage;
  /** Never rejects. By then every process of the lane has ended and its log is written. */
  done: Promise<LaneReport>;
}

export interface Trouble {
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
  /** One request's usage. A host that repeats itself names the `request`, which then counts once. */
  | ({ type: "used"; request?: string } & Usage)
  /** The whole run's usage, in place of the sum so far. */
  | ({ type: "totalled" } & Usage)
  | ({ type: "retrying" } & Trouble)
  | ({ type: "failed" } & Trouble)
  | { type: "finished" };

export interface Launch {
  args: string[];
  env?: Record<string, string>;
}

/** What a project's command may do in a sandbox, besides reading and using the temporary folder. */
export interface Confinement {
  /** Writable but for its `.git`, unless it is `frozen`. */
  cwd: string;
  frozen?: boolean;
  writable: string[];
  network: boolean;
}

export interface Adapter {
  name: HostName;
  title: string;
  /** Looked for on the PATH. */
  program: string;
  /** Whether the operating system confines the commands of its lanes. An allow-list is not a sandbox. */
  sandboxed: boolean;
  /** Whether it reports cost. */
  priced?: boolean;
  /** The packet goes to standard input. May write policy files in `spec.scratch`. */
  launch(spec: LaneSpec, env: NodeJS.ProcessEnv): Launch;
  /** Reads one line of JSON from standard output. Without it, output is plain text and the exit code decides. */
  readEvent?(json: unknown, now: number): HostEvent[];
  /** Finds what a host says only in a line of its standard error. */
  readDiagnostic?(line: string): HostEvent[];
  /** Arguments under which the program runs the rest of its command line in the lanes' sandbox. */
  confine?(confinement: Confinement): string[];
}

/** An adapter, its installed program, and the environment that its lanes start from. */
export interface Host extends Adapter {
  path: string;
  env: NodeJS.ProcessEnv;
}
