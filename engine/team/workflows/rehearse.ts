import { type Action, type Graph, nodeOf, type Variable } from "./graph.ts";
import { type Cursor, nextMove } from "./moves.ts";
import { own } from "./state.ts";
import { render, scopeOf } from "./templates.ts";

export interface Rehearsal {
  status: "done" | "failed";
  finalState: string;
  note?: string;
  /** Each visit, with what it would do. */
  plan: { state: string; actions: { kind: string; text: string }[] }[];
}

const MOST_SHOWN = 200;

function gistOf(action: Action, text: (template: string) => string): string {
  switch (action.kind) {
    case "note":
      return text(action.options.message);
    case "shell":
      return action.options.command;
    case "agent":
      return text(`${action.options.role}: ${action.options.title ?? action.options.input}`);
    case "human":
      return text(action.options.question);
    case "gates":
      return action.options?.names?.join(", ") ?? "all";
    case "ship":
      return "the base";
    case "workflow":
      return action.options.name;
  }
}

/**
 * The way through a graph if every action succeeds and the person takes the recommended or the first choice. A shell
 * guard is taken to pass unless it leads back, so that a loop is shown once and the rehearsal goes on to what follows.
 */
export function rehearse(graph: Graph, runId: string, vars: Variable[]): Rehearsal {
  const run: Cursor & { trigger?: string } = { state: graph.initial, slots: {}, visits: { [graph.initial]: 1 } };
  const plan: Rehearsal["plan"] = [{ state: run.state, actions: [] }];
  const env = Object.fromEntries(graph.env.map((name) => [name, `$${name}`]));
  for (;;) {
    const move = nextMove(graph, run);
    if (move.kind === "end") return { status: move.status, finalState: run.state, note: move.note, plan };
    if (move.kind === "enter") {
      Object.assign(run, { state: move.state, slots: {}, carried: move.carried, trigger: move.trigger });
      run.visits[move.state] = move.iteration;
      if (plan.length >= MOST_SHOWN && move.iteration > 1)
        return { status: "failed", finalState: run.state, note: "It loops for as long as its actions succeed.", plan };
      plan.push({ state: move.state, actions: [] });
      continue;
    }
    const { state } = run;
    const scope = scopeOf({ ...run, runId, workflow: graph.name, vars }, env);
    for (const { slot, action } of move.actions) {
      const [phase, at] = slot.split(".");
      const edge = phase === "guard" ? nodeOf(graph, state).edges[Number(at)] : undefined;
      const choice = action.kind === "human" ? (action.options.recommend ?? action.options.choices?.[0]) : undefined;
      run.slots[slot] = { ok: !edge || own(run.visits, edge.to) === undefined, choice };
      const text = gistOf(action, (template) => render(template, scope));
      plan.at(-1)?.actions.push({ kind: edge ? "guard" : action.kind, text });
    }
  }
}
