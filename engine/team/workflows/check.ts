import { some } from "../../text.ts";
import { namesRole } from "../roster/roles.ts";
import { type Action, type Guard, reach } from "./graph.ts";
import { BUILT_INS, namesIn, TEMPLATE_NAMES } from "./templates.ts";

export type Path = readonly PropertyKey[];

export interface WorkflowFault {
  path: Path;
  message: string;
}

export interface Located<T> {
  path: Path;
  value: T;
}

/** All that could be read of a definition of either kind, however much else is wrong with it. */
export interface WorkflowOutline {
  /** `state` or `node`. */
  noun: string;
  initial?: Located<string>;
  nodes: (Located<string> & { enter: Located<Action>[]; exit: Located<Action>[]; parallel: boolean })[];
  /** An edge whose guard could not be read has none. */
  edges: { path: Path; from: string; to: string; guard?: Located<Guard>; trigger?: string }[];
  ends: (Located<string> & { end: "done" | "failed" })[];
  bounded: boolean;
  vars: Set<string>;
  env: Set<string>;
}

type Neighbours = (id: string) => string[];

function linksOf({ edges }: WorkflowOutline, from: "from" | "to", to: "from" | "to"): Neighbours {
  const links = new Map<string, string[]>();
  for (const edge of edges) links.get(edge[from])?.push(edge[to]) ?? links.set(edge[from], [edge[to]]);
  return (id) => links.get(id) ?? [];
}

export function faultsIn(outline: WorkflowOutline): WorkflowFault[] {
  const actions = outline.nodes.flatMap(({ enter, exit }) => [...enter, ...exit]);
  return [
    ...nameFaults(outline),
    ...routeFaults(outline),
    ...loopFaults(outline),
    ...choiceFaults(outline),
    ...[...actions, ...outline.edges.flatMap(({ guard }) => guard ?? [])].flatMap((each) => textFaults(outline, each)),
    ...actions.flatMap((action) => optionFaults(outline, action)),
  ];
}

function nameFaults({ noun, initial, nodes, edges, ends }: WorkflowOutline): WorkflowFault[] {
  const ids = new Set<string>();
  const repeated = nodes.filter(({ value }) => ids.size === ids.add(value).size);
  const sides = edges.flatMap(({ path, from, to }) => [
    { path: [...path, "from"], value: from },
    { path: [...path, "to"], value: to },
  ]);
  return [
    ...repeated.map(({ path, value }) => ({ path, message: `the ${noun} ${value} is defined twice` })),
    ...[initial ?? [], ends, sides]
      .flat()
      .filter(({ value }) => !ids.has(value))
      .map(({ path, value }) => ({ path, message: `there is no ${noun} ${value}` })),
  ];
}

function routeFaults(outline: WorkflowOutline): WorkflowFault[] {
  const { noun, initial, nodes, edges, ends } = outline;
  const [next, before] = [linksOf(outline, "from", "to"), linksOf(outline, "to", "from")];
  const ids = new Set(nodes.map(({ value }) => value));
  const endIds = new Set(ends.map(({ value }) => value));
  // An unknown target is reported once, as that; what leads to it is not also called a dead end.
  const ending = reach([...endIds, ...edges.flatMap(({ to }) => (ids.has(to) ? [] : to))], before);
  const reached = initial && ids.has(initial.value) ? reach([initial.value], next) : ids;
  const open = new Set<string>();
  return [
    ...nodes.flatMap(({ path, value }) => {
      const kind = endIds.has(value) ? "end" : noun;
      if (!reached.has(value)) return { path, message: `the ${kind} ${value} is unreachable from ${initial?.value}` };
      return ending.has(value) || ends.length === 0 ? [] : { path, message: `no end can be reached from ${value}` };
    }),
    ...edges.flatMap(({ path, from, guard }) => {
      if (endIds.has(from)) return { path, message: `${from} is an end, so nothing may leave it` };
      if (open.has(from)) return { path, message: `this is never taken: an earlier way out of ${from} always passes` };
      if (guard?.value.kind === "always") open.add(from);
      return [];
    }),
  ];
}

/** Peels off every state that nothing leads into; whatever is left is on a loop or after one. */
function loopFaults(outline: WorkflowOutline): WorkflowFault[] {
  if (outline.bounded) return [];
  const [next, before] = [linksOf(outline, "from", "to"), linksOf(outline, "to", "from")];
  const left = new Map(outline.edges.flatMap(({ from, to }) => [from, to].map((id) => [id, before(id).length])));
  const peeled = new Set([...left].flatMap(([id, entries]) => (entries === 0 ? id : [])));
  for (const id of peeled) {
    for (const to of next(id)) if (left.set(to, (left.get(to) ?? 0) - 1).get(to) === 0) peeled.add(to);
  }
  const walked = new Set<string>();
  let at = [...left.keys()].find((id) => !peeled.has(id));
  for (; at !== undefined && !walked.has(at); at = before(at).find((id) => !peeled.has(id))) walked.add(at);
  if (at === undefined) return [];
  const back = [...walked];
  const loop = [at, ...back.slice(back.indexOf(at) + 1).reverse()];
  const closing = outline.edges.find(({ from, to }) => from === loop.at(-1) && to === at);
  return [{ path: closing?.path ?? [], message: `unbounded loop through ${some(loop)}: set iterationBound` }];
}

/** A state with no actions tests the answer that was given in the state before it. */
function choiceFaults(outline: WorkflowOutline): WorkflowFault[] {
  const entering = new Map(outline.nodes.map(({ value, enter }) => [value, enter]));
  const before = linksOf(outline, "to", "from");
  return outline.edges.flatMap(({ from, guard }) => {
    if (guard?.value.kind !== "choice" || !entering.has(from)) return [];
    const { choice } = guard.value.options;
    const asked = [...reach([from], (id) => (entering.get(id)?.length === 0 ? before(id) : []))]
      .flatMap((id) => entering.get(id) ?? [])
      .flatMap(({ value }) => (value.kind === "human" ? [value.options.choices ?? [choice]] : []));
    if (asked.flat().some((each) => each.toLowerCase() === choice.toLowerCase())) return [];
    return { path: guard.path, message: `no human action offers the choice ${choice} before ${from} is left` };
  });
}

function textsIn(value: unknown, path: Path): Located<string>[] {
  if (typeof value === "string") return [{ path, value }];
  return Object.entries(typeof value === "object" && value ? value : {}).flatMap(([key, part]) =>
    textsIn(part, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

const TAKES_TEMPLATES: PropertyKey[] = ["message", "role", "input", "title", "accept", "reads", "question", "vars"];

function textFaults({ vars, env }: WorkflowOutline, { path: base, value }: Located<Action | Guard>): WorkflowFault[] {
  const isOurs = (name: string): boolean => /^(vars|env)\./.test(name) || BUILT_INS.some((each) => each === name);
  const objection = (name: string, option: PropertyKey = ""): string | undefined => {
    const bare = name.replace(/^(vars|env)\./, "");
    if (option === "command") return isOurs(name) ? `is a template inside a command: write "$${bare}"` : undefined;
    if (!TAKES_TEMPLATES.includes(option)) return `is a template, which ${String(option)} does not take`;
    if (name.startsWith("vars.")) return vars.has(bare) ? undefined : "is not declared in vars";
    if (name.startsWith("env.")) return env.has(bare) ? undefined : "is not listed in env.allow";
    return TEMPLATE_NAMES.some((each) => each === name)
      ? undefined
      : `is unknown: use vars.X, env.X, ${TEMPLATE_NAMES.join(", ")}`;
  };
  return textsIn("options" in value ? value.options : {}, [...base, "options"]).flatMap(({ path, value: text }) =>
    namesIn(text).flatMap((name) => {
      const why = objection(name, path[base.length + 1]);
      return why === undefined ? [] : { path, message: `\${${name}} ${why}` };
    }),
  );
}

function optionFaults({ vars }: WorkflowOutline, { path, value: action }: Located<Action>): WorkflowFault[] {
  const faults: WorkflowFault[] = [];
  const add = (message: string, ...within: string[]): number => faults.push({ path: [...path, ...within], message });
  if (action.saveAs !== undefined && !vars.has(action.saveAs))
    add(`${action.saveAs} is not declared in vars`, "saveAs");
  if (action.kind === "agent") {
    const { role, bug, report } = action.options;
    if (bug && report) add("a report changes no code, so it fixes no bug", "options", "report");
    if (namesIn(role).length === 0 && !namesRole(role.toLowerCase()))
      add(`${role} is not a role or an instance`, "options", "role");
  }
  if (action.kind === "human") {
    const { choices, recommend } = action.options;
    if (action.saveReasonAs !== undefined && !vars.has(action.saveReasonAs))
      add(`${action.saveReasonAs} is not declared in vars`, "saveReasonAs");
    if (choices && recommend !== undefined && !choices.includes(recommend))
      add(`${recommend} is not among the choices`, "options", "recommend");
  }
  return faults;
}
