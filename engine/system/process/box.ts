import type { Socket } from "node:net";

/** The one description of a box, which each backend turns into a command line. Every path is absolute. */
export interface BoxPlan {
  cwd: string;
  /** New folders that stand in for the user's home and for the temporary folder. */
  home: string;
  tmp: string;
  /** Nothing else can be seen. Of two paths that hold a file, the nearer one decides. */
  readable: string[];
  writable: string[];
  hidden: string[];
  /** The repository that git finds in `cwd`, in place of the user's. */
  gitDir?: string;
  /** A folder, first on the PATH, that the box can read and a backend may put programs in. */
  bin: string;
  /** It shares this machine's network. Otherwise it has only the sockets that it can read. */
  openNetwork: boolean;
  /** Its caller gives it a process group of its own, and ends it with SIGTERM before SIGKILL. */
  owned: boolean;
  /** It is entered more than once, so what one entry leaves in its home and temporary folder must not reach the next. */
  oftenEntered?: boolean;
}

/** How to start a program in a box: the words that go before its command line, and the whole of its environment. */
export interface Entry {
  words: string[];
  env: NodeJS.ProcessEnv;
}

export interface Backend {
  name: string;
  /** Whether a box has a loopback to itself, so that the user's ports must be piped in. */
  ownLoopback: boolean;
  /** Where a box sees its home. */
  homeIn(plan: Pick<BoxPlan, "home">): string;
  enter(plan: BoxPlan): Promise<Entry>;
  /** The one line that mends a box that said this as it failed to start. */
  cure(output: string): string;
}

/** Who a box's `teamwork` commands act as. A box without one can record nothing. */
export interface Actor {
  instance: string;
  work: string;
  task?: string;
}

/** What a host, or a command, needs beyond what every box has. */
export interface Needs {
  env?: NodeJS.ProcessEnv;
  readable?: string[];
  writable?: string[];
  domains?: string[];
  /** URLs that the user configured. Unlike a domain, one may lead to this machine. */
  addresses?: string[];
  /** Files and links to put in the box's home, by their path in it. */
  files?: Record<string, string>;
  links?: Record<string, string>;
}

/** Carries out the `teamwork` commands of one box. */
export interface BoxServer {
  answer(connection: Socket): void;
  /** Until all that the box asked for has been done. */
  whenQuiet(): Promise<void>;
}

export interface BoxRequest extends Needs {
  /** One of the engine's checkouts, never the user's. */
  checkout: string;
  /** It is an empty folder in a checkout's place, and gets no repository and no package cache. */
  isEmpty?: boolean;
  actor?: Actor;
}

/** A box is entered once: a second entry could follow links that the first had left. */
export interface Box extends Entry {
  /** Where its home lies outside it. */
  home: string;
  /** Each access that it has refused so far. */
  refused: string[];
  /** For when every process in it has ended. With `shareDownloads`, later checkouts start from its package cache. */
  close(options?: { shareDownloads?: string }): Promise<void>;
}

/** Where the project's code may only run in a box. */
export interface Sandbox {
  open(request: BoxRequest): Promise<Box>;
  /** Whether no two boxes can reach the same port. */
  keepsApart?(): boolean;
}
