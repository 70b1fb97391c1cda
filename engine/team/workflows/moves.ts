import { type Action, type Edge, type Graph, type Guard, type Node, nodeOf } from "./graph.ts";
import { type ActionOutcome, own, type WorkflowRun } from "./state.ts";

/** A `shell` guard is performed as an action is. */
export interface PendingAction {
  slot: string;
  action: Action;
}

type WorkflowMove =
  /** `actions` is empty when every unfinished action has started and is waiting. */
  | { kind: "act"; actions: PendingAction[] }
  | { kind: "enter"; state: string; iteration: number; carried?: ActionOutcome; trigger?: string }
  | { kind: "end"; status: "done" | "failed"; note?: string };

export type Cursor = Pick<WorkflowRun, "state" | "slots" | "visits" | "carried">;

/** What a run does next. It depends on recorded facts alone, which is why a resumed run goes on as an unbroken one. */
export function nextMove(graph: Graph, run: Cursor): WorkflowMove {
  const node = nodeOf(graph, run.state);
  const entering = through(run, "enter", node.enter, node);
  if (entering) return entering;

  const carried = outcomeOf(node, run);
  let taken: Edge | undefined;
  for (const [at, edge] of node.edges.entries()) {
    const { guard } = edge;
    const slot = `guard.${at}`;
    if (guard.kind === "shell" && !run.slots[slot])
      return { kind: "act", actions: [{ slot, action: { ...guard, onError: "continue" } }] };
    if (!(guard.kind === "shell" ? run.slots[slot]?.ok : passes(guard, carried))) continue;
    taken = edge;
    break;
  }
  const { to, trigger } = taken ?? {};
  const because = carried?.ok === false && carried.text ? ` (${carried.text})` : "";
  if (to === undefined && !node.end) return failed(`No transition out of ${node.id} passed${because}.`);

  const leaving = through(run, "exit", node.exit, {});
  if (leaving) return leaving;
  if (to === undefined) return { kind: "end", status: node.end ?? "done" };
  const iteration = (own(run.visits, to) ?? 0) + 1;
  if (iteration > (graph.iterationBound ?? 1))
    return failed(`${to} was entered ${iteration - 1} times, which is the iterationBound.`);
  return {
    kind: "enter",
    state: to,
    iteration,
    trigger,
    carried: nodeOf(graph, to).enter.length === 0 ? carried : undefined,
  };
}

function failed(note: string): WorkflowMove {
  return { kind: "end", status: "failed", note };
}

/** The next move in these actions; undefined once they are over. A parallel node checks results only when all end. */
function through(
  run: Cursor,
  phase: string,
  actions: Action[],
  { parallel, tested }: Partial<Node>,
): WorkflowMove | undefined {
  const all = actions.map((action, at) => ({ action, slot: `${phase}.${at}` }));
  const isOpen = ({ slot }: PendingAction): boolean => run.slots[slot]?.ok === undefined;
  const act = (open: PendingAction[]): WorkflowMove => ({
    kind: "act",
    actions: open.filter(({ slot }) => !run.slots[slot]),
  });
  if (parallel && all.some(isOpen)) return act(all);
  for (const each of all) {
    if (isOpen(each)) return act([each]);
    const { action, slot } = each;
    const { ok, text } = run.slots[slot] ?? {};
    if (ok || action.onError === "continue") continue;
    return tested ? undefined : failed(`The ${action.kind} action of ${run.state} failed: ${text}.`);
  }
  return undefined;
}

function outcomeOf(node: Node, { slots, carried }: Cursor): ActionOutcome | undefined {
  if (node.enter.length === 0) return carried;
  const results = node.enter.flatMap((_, at) => slots[`enter.${at}`] ?? []);
  const failure = results.find(({ ok }) => !ok);
  return { ok: !failure, text: failure?.text, choice: results.findLast(({ choice }) => choice !== undefined)?.choice };
}

function passes(guard: Guard, outcome: ActionOutcome | undefined): boolean {
  if (guard.kind === "choice") return guard.options.choice.toLowerCase() === outcome?.choice?.toLowerCase();
  return guard.kind === "always" || outcome?.ok !== false;
}

export function actionIn(graph: Graph, state: string, slot: string): Action {
  const [phase, at] = slot.split(".");
  return nodeOf(graph, state)[phase === "exit" ? "exit" : "enter"][Number(at)] as Action;
}
