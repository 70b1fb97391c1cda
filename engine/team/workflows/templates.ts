import type { Variable } from "./graph.ts";
import { own, type WorkflowRun } from "./state.ts";

/** `$${` stands for a literal `${`. */
const TEMPLATE = /\$\$\{|\$\{([^{}]*)\}/g;

export const BUILT_INS = ["runId", "workflow", "state", "iteration"] as const;

/** These take a command's own `${…}` too: there the shell reads them from its environment, where a script may set them. */
const SHORT_NAMES = ["run", "task", "trigger"] as const;

export function namesIn(text: string): string[] {
  return [...text.matchAll(TEMPLATE)].flatMap(([, name]) => name?.trim() ?? []);
}

/** One pass, so that a value which looks like a template stays text. */
export function fill(text: string, lookUp: (name: string) => string | undefined): string {
  return text.replace(TEMPLATE, (_, name?: string) => (name === undefined ? "${" : (lookUp(name.trim()) ?? "")));
}

export const TEMPLATE_NAMES = [...BUILT_INS, ...SHORT_NAMES];

export interface TemplateScope extends Record<(typeof TEMPLATE_NAMES)[number], string> {
  vars: readonly Variable[];
  env: Readonly<Record<string, string | undefined>>;
}

type Placed = Pick<WorkflowRun, "runId" | "workflow" | "state" | "visits" | "vars" | "task" | "trigger">;

export function scopeOf(run: Placed, env: TemplateScope["env"]): TemplateScope {
  const { runId, workflow, state, vars, task = workflow, trigger = "" } = run;
  const short = { run: runId, task, trigger };
  // A variable of one of these names has its place in a command's environment, and so in a text too.
  for (const name of SHORT_NAMES) short[name] = vars.find(({ key }) => key === name)?.command ?? short[name];
  return { ...short, runId, workflow, state, iteration: String(own(run.visits, state)), vars, env };
}

export function render(text: string, scope: TemplateScope): string {
  return fill(text, (name) => {
    if (name.startsWith("env.")) return scope.env[name.slice("env.".length)];
    const builtIn = TEMPLATE_NAMES.find((each) => each === name);
    return builtIn ? scope[builtIn] : scope.vars.find(({ key }) => `vars.${key}` === name)?.command;
  });
}
