/** The package's public types. The build ships this file as its declarations, so it imports nothing. */

export type Status = "todo" | "doing" | "selfcheck" | "review" | "blocked" | "done" | "dropped";

export interface Task {
  id: string;
  role: string;
  title: string;
  status: Status;
  priority: "P0" | "P1" | "P2" | "P3";
  deps: string[];
  owner: string | null;
  branch: string | null;
  worktree: string | null;
  mergeCommit: string | null;
}

export interface Verdict {
  verdict: "STOP" | "CONTINUE" | "WAIT";
  reasons: { code: string; subject: string; message: string; fix: string }[];
}

export interface LedgerRecord {
  seq: number;
  at: string;
  by: string;
  events: { type: string; [field: string]: unknown }[];
  prev: string;
  hash: string;
}

/** Why a command said no. What the reading methods throw is an `Error` with these fields. */
export interface Problem {
  code: string;
  message: string;
  hint: string;
}

/** The JSON documents whose fields are fixed. */
export interface Documents {
  "task next": { task: Task };
  "task show": { task: Task };
  "task set": { task: Task };
  "task add": { task: Task };
  "task list": { tasks: Task[]; total: number };
  "branch start": { task: Task };
  selfcheck: { task: Task };
  "tests add": { test: { id: string } };
  pulse: { assignments: { agent: string; task: string; kind: "work" | "review" }[] };
  loop: Verdict;
  "ledger verify": { intact: boolean; records: number; head: string; problems: unknown[] };
}

export type DocumentOf<Name> = Name extends keyof Documents ? Documents[Name] : Record<string, unknown>;

/** `exit` and `text` are what the command would give in a shell. An answer such as CONTINUE is `ok`, with exit 1. */
export type Result<Document> = { exit: number; text: string } & (
  | { ok: true; json: Document }
  | { ok: false; json: { error: Problem } }
);

export interface OpenOptions {
  /** Any folder of the project. The default is the current one. */
  project?: string;
  team?: string;
  /** The instance that acts, unless a call names another. */
  by?: string;
  /** In place of `process.env`, for TEAMWORK_AGENT and TEAMWORK_TEAM. */
  env?: Record<string, string | undefined>;
}

export interface Team {
  readonly name: string;
  /** Every open task that matches; `all` adds the closed ones. */
  tasks(filter?: { role?: string; status?: Status[]; all?: boolean }): Promise<Task[]>;
  task(id: string): Promise<Task>;
  verdict(): Promise<Verdict>;
  /** The records after `after` (default 0), to the present end. */
  records(options?: { after?: number }): AsyncIterable<LedgerRecord>;
  /** The records after `after` (default: the end when the team was opened), as they come, until aborted or closed. */
  follow(options?: { after?: number; signal?: { readonly aborted: boolean } }): AsyncIterable<LedgerRecord>;
  /** Runs a command, with its flags in camelCase. A refusal is a result, and is never thrown. */
  run<Name extends string>(
    command: Name,
    input?: Record<string, unknown>,
    options?: { by?: string },
  ): Promise<Result<DocumentOf<Name>>>;
  close(): Promise<void>;
}

export type OpenTeam = (options?: OpenOptions) => Promise<Team>;
