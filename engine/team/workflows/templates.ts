import type { Variable } from "./graph.ts";

/** `$${` stands for a literal `${`. */
const TEMPLATE = /\$\$\{|\$\{([^{}]*)\}/g;

export const BUILT_INS = ["runId", "workflow", "state", "iteration"] as const;

export function namesIn(text: string): string[] {
  return [...text.matchAll(TEMPLATE)].flatMap(([, name]) => name?.trim() ?? []);
}

/** One pass, so that a value which looks like a template stays text. */
export function fill(text: string, lookUp: (name: string) => string | undefined): string {
  return text.replace(TEMPLATE, (_, name?: string) => (name === undefined ? "${" : (lookUp(name.trim()) ?? "")));
}

export interface TemplateScope extends Record<(typeof BUILT_INS)[number], string> {
  vars: readonly Variable[];
  env: Readonly<Record<string, string | undefined>>;
}

export function render(text: string, scope: TemplateScope): string {
  return fill(text, (name) => {
    if (name.startsWith("env.")) return scope.env[name.slice("env.".length)];
    const builtIn = BUILT_INS.find((each) => each === name);
    return builtIn ? scope[builtIn] : scope.vars.find(({ key }) => `vars.${key}` === name)?.command;
  });
}
