import { readYaml, type YamlProblem } from "../../system/files/yaml.ts";
import {
  faultsIn,
  type Located,
  type Path,
  type WorkflowFault,
  type WorkflowOutline,
} from "../../team/workflows/check.ts";
import { type Action, type Edge, type Graph, type Node, reach } from "../../team/workflows/graph.ts";
import { withTriggers } from "../../team/workflows/triggers.ts";
import { problemsOf, shapeFaults } from "./problems.ts";
import * as schema from "./schema.ts";

export interface Compiled {
  /** Set only if there are no problems. */
  graph?: Graph;
  problems: YamlProblem[];
  /** The workflows that it calls, with the variables that it gives them. */
  calls: { name: string; vars: Record<string, string>; line: number }[];
}

const MACHINE = {
  ...{ noun: "state", initial: "initialState", nodes: "states", edges: "transitions", guard: "guard" },
  ...{ done: "terminalStates", failed: "failureStates", shape: schema.stateMachine },
};
const FLOW = {
  ...{ noun: "node", initial: "initialNode", nodes: "nodes", edges: "edges", guard: "condition" },
  ...{ done: "terminalNodes", failed: "failureNodes", shape: schema.transitionFlow },
};

type Part = Located<unknown>;

function field({ path, value }: Part, key: string): Part {
  return { path: [...path, key], value: Reflect.get(Object(value), key) };
}

function items({ path, value }: Part): Part[] {
  return Array.isArray(value) ? value.map((item, at) => ({ path: [...path, at], value: item })) : [];
}

function words(parts: Part[]): Located<string>[] {
  return parts.flatMap(({ path, value }) => (typeof value === "string" ? { path, value } : []));
}

/** Reads a definition of either kind. Its graph is checked even where its shape is wrong, so that one pass names all. */
export function compile(text: string): Compiled {
  const yaml = readYaml(text, ["timeout", "iterationBound"]);
  if (yaml.problems.length > 0) return { problems: yaml.problems, calls: [] };
  const top = { path: [], value: yaml.value };
  const form = field(top, "kind").value === "transition-flow" ? FLOW : MACHINE;
  const { data, error } = form.shape.safeParse(yaml.value, { reportInput: true });
  const outline = withTriggers(outlineOf(top, form));
  const typeFaults = form === FLOW ? items(field(top, "nodes")).flatMap(typeFault) : [];
  const problems = problemsOf(yaml, [...shapeFaults(error?.issues), ...typeFaults, ...faultsIn(outline)]);
  const calls = outline.nodes
    .flatMap(({ enter, exit }) => [...enter, ...exit])
    .flatMap(({ path, value }) =>
      value.kind === "workflow" ? { vars: {}, ...value.options, line: yaml.lineOf(path) } : [],
    );
  if (!data || problems.length > 0) return { problems, calls };
  const { name, description, iterationBound } = data;
  const vars = Object.entries(data.vars ?? {}).map(([key, value]) => ({ key, command: value ?? undefined }));
  const initial = outline.initial?.value ?? "";
  const graph = { name, description, iterationBound, initial, vars, env: [...outline.env], nodes: nodesOf(outline) };
  return { graph, problems, calls };
}

function actionsAt(node: Part): Part[] {
  const single = field(node, "action");
  return [...(single.value === undefined ? [] : [single]), ...items(field(node, "actions"))];
}

function typeFault(node: Part): WorkflowFault[] {
  const [{ path, value: type }, { length }] = [field(node, "type"), actionsAt(node)];
  if (type === "decision" && length > 0) return [{ path, message: "a decision has no actions, only edges" }];
  return type === "parallel" && length === 0 ? [{ path, message: "a parallel node needs actions" }] : [];
}

function outlineOf(top: Part, form: typeof MACHINE | typeof FLOW): WorkflowOutline {
  const fallback = field(top, "defaultOnError").value === "continue" ? "continue" : "fail";
  const read = (parts: Part[]): Located<Action>[] =>
    parts.flatMap(({ path, value }) => {
      const { data } = schema.action.safeParse(value);
      return data ? { path, value: { ...data, onError: data.onError ?? fallback } } : [];
    });
  const gates = (path: Path): Part[] => [{ path, value: { kind: "gates" } }];
  return {
    noun: form.noun,
    initial: words([field(top, form.initial)])[0],
    nodes: items(field(top, form.nodes)).flatMap((node) => {
      const type = field(node, "type").value;
      const own = form === FLOW ? actionsAt(node) : items(field(node, "onEnter"));
      const enter = read(type === "gate" && own.length === 0 ? gates(node.path) : own);
      const exit = read(items(field(node, "onExit")));
      return words([field(node, "id")]).map((id) => ({ ...id, enter, exit, parallel: type === "parallel" }));
    }),
    edges: items(field(top, form.edges)).flatMap((edge) => {
      const [from, to] = words([field(edge, "from"), field(edge, "to")]);
      const { path, value = "always" } = field(edge, form.guard);
      const { data } = schema.guard.safeParse(value);
      const { data: trigger } = schema.text.safeParse(field(edge, "trigger").value);
      return from && to
        ? { path: edge.path, trigger, from: from.value, to: to.value, guard: data && { path, value: data } }
        : [];
    }),
    ends: (["done", "failed"] as const).flatMap((end) =>
      words(items(field(top, form[end]))).map((id) => ({ ...id, end })),
    ),
    bounded: field(top, "iterationBound").value !== undefined,
    vars: new Set(Object.keys(Object(field(top, "vars").value))),
    env: new Set(words(items(field(field(top, "env"), "allow"))).map(({ value }) => value)),
  };
}

function nodesOf(outline: WorkflowOutline): Node[] {
  // A state in both lists is a failure: those come last.
  const ends = new Map(outline.ends.map(({ value, end }) => [value, end]));
  const nodes = new Map<string, Node>();
  for (const { value: id, enter, exit, parallel } of outline.nodes) {
    const actions = { enter: enter.map(({ value }) => value), exit: exit.map(({ value }) => value) };
    nodes.set(id, { id, ...actions, edges: [], parallel: parallel || undefined, end: ends.get(id) });
  }
  const before = new Map(outline.nodes.map(({ value }): [string, string[]] => [value, []]));
  for (const { from, to, guard, trigger } of outline.edges) {
    nodes.get(from)?.edges.push({ to, guard: guard?.value, trigger } as Edge);
    before.get(to)?.push(from);
  }
  // An `action-ok` guard on a state with no actions looks at the actions of the states before it.
  const testing = outline.edges.flatMap(({ from, guard }) => (guard?.value.kind === "action-ok" ? from : []));
  const tested = reach(testing, (id) => (nodes.get(id)?.enter.length === 0 && before.get(id)) || []);
  return [...nodes.values()].map((node) => ({ ...node, tested: tested.has(node.id) || undefined }));
}
