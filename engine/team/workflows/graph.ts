import type { Priority } from "../tasks/task.ts";

type OnError = "fail" | "continue";

interface Command {
  command: string;
  /** Seconds. */
  timeout?: number;
}

export interface AgentOptions {
  role: string;
  input: string;
  title?: string;
  priority?: Priority;
  accept?: string[];
  bug?: boolean;
  report?: boolean;
  /** The tasks whose reports it is given. */
  reads?: string[];
  noReview?: boolean;
  /** Give it to an instance that has no other task of this state. */
  distinct?: boolean;
}

export interface HumanOptions {
  question: string;
  choices?: string[];
  recommend?: string;
  /** The tasks whose reports are shown with it. */
  reads?: string[];
  /** An answer that the CEO relays does not count. */
  personOnly?: boolean;
}

export type Action = { onError: OnError; saveAs?: string } & (
  | { kind: "note"; options: { message: string } }
  | { kind: "shell"; options: Command }
  | { kind: "agent"; options: AgentOptions }
  | { kind: "human"; options: HumanOptions; saveReasonAs?: string }
  | { kind: "ship"; options?: { ifRemote?: boolean } }
  | { kind: "gates"; options?: { names?: string[]; against?: "folder" | "base" } }
  | { kind: "workflow"; options: { name: string; vars?: Record<string, string> } }
);

export type Guard =
  | { kind: "always" | "action-ok" }
  | { kind: "shell"; options: Command }
  | { kind: "choice"; options: { choice: string } };

export interface Edge {
  to: string;
  guard: Guard;
  /** Its name. */
  trigger?: string;
}

export interface Node {
  id: string;
  enter: Action[];
  exit: Action[];
  edges: Edge[];
  /** Its actions all start at once. */
  parallel?: boolean;
  /** An `action-ok` guard sees how its actions came out, so their failure does not end the run. */
  tested?: boolean;
  end?: "done" | "failed";
}

/** What both kinds of definition compile to, and what a run keeps on the ledger. */
export interface Graph {
  name: string;
  description?: string;
  initial: string;
  nodes: Node[];
  /** The most times that any one state is entered. */
  iterationBound?: number;
  /** The defaults, each under `command` for the reason that `Variable` gives. One with none must be given. */
  vars: { key: string; command?: string }[];
  /** The names in `env.allow`. */
  env: string[];
}

/** The value may be used in commands, so it is stored under `command`, a field that masking leaves runnable. */
export interface Variable {
  key: string;
  command: string;
}

const indexes = new WeakMap<Graph, Map<string, Node>>();

export function nodeOf(graph: Graph, id: string): Node {
  const index = indexes.get(graph) ?? new Map(graph.nodes.map((node) => [node.id, node]));
  indexes.set(graph, index);
  return index.get(id) as Node;
}

export function guardText(guard: Guard): string {
  if (guard.kind === "choice") return `choice: ${guard.options.choice}`;
  return guard.kind === "shell" ? `shell: ${guard.options.command}` : guard.kind;
}

/** Every name that can be reached from `starts`, themselves included. */
export function reach(starts: Iterable<string>, next: (id: string) => readonly string[]): Set<string> {
  const seen = new Set(starts);
  for (const id of seen) for (const other of next(id)) seen.add(other);
  return seen;
}
