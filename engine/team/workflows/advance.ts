import type { TeamEvent } from "../events.ts";
import { evolve } from "../slice.ts";
import type { Turn } from "../turn.ts";
import { begin, type Context, conclude } from "./actions.ts";
import { awaitedBy, familyOf, graphNamed, isOver } from "./lookup.ts";
import { actionIn, nextMove, type PendingAction } from "./moves.ts";
import { type WorkflowEnding, type WorkflowRun, workflows } from "./state.ts";

/** Notes and transitions have no effect outside the ledger, so this many may share a record and its sync. */
const MOST_EVENTS = 64;

export interface Effect extends PendingAction {
  run: WorkflowRun;
}

function isEffect({ action }: PendingAction): boolean {
  return action.kind === "shell" || action.kind === "gates" || action.kind === "ship";
}

export function ending(run: WorkflowRun, status: WorkflowEnding, note = run.note): TeamEvent {
  const { runId, workflow, root, label, key, path, by, startedAt, state, move, vars } = run;
  return {
    type: "workflow.ended",
    runId,
    workflow,
    root,
    label,
    key,
    path,
    by,
    startedAt,
    state,
    move,
    vars,
    status,
    note,
  };
}

/** The next record of a family of runs; empty where each of them waits or needs a command to be run. */
export function decideAdvance(turn: Turn, context: Context, root: string): TeamEvent[] {
  for (const run of familyOf(turn.state, root)) {
    const events = advance(turn, context, run);
    if (events.length > 0) return events;
  }
  return [];
}

/** `pending` is an event about the run that goes ahead of these in the same record. */
export function advance(turn: Turn, context: Context, recorded: WorkflowRun, pending?: TeamEvent): TeamEvent[] {
  const graph = graphNamed(context.graphs, recorded.workflow);
  const over = awaitedBy(recorded).find((awaited) => isOver(turn.state, awaited));
  if (over)
    return conclude(turn, context, recorded, { slot: over.slot, action: actionIn(graph, recorded.state, over.slot) });

  const run = { ...recorded, visits: { ...recorded.visits }, slots: { ...recorded.slots } };
  const draft = { ...workflows.initial(), open: { [run.runId]: run } };
  const stamp = { seq: 0, at: run.since, by: turn.by, hash: "" };
  if (pending) evolve(workflows.on, draft, pending, stamp);
  const events: TeamEvent[] = [];
  const add = (...added: TeamEvent[]): void => {
    for (const event of added) evolve(workflows.on, draft, event, stamp);
    events.push(...added);
  };
  while (events.length < MOST_EVENTS) {
    const move = nextMove(graph, run);
    if (move.kind === "end") return [...events, ending(run, move.status, move.note)];
    if (move.kind === "enter") {
      const { state, iteration, carried, trigger } = move;
      add({ type: "workflow.entered", runId: run.runId, move: run.move + 1, state, iteration, carried, trigger });
      continue;
    }
    const next = move.actions.find((each) => !isEffect(each));
    if (!next) break;
    add(...begin(turn, context, run, next));
    // Any other action takes an id from the state, which does not see this record yet.
    if (next.action.kind !== "note") break;
  }
  return events;
}

/** The commands and gates that the family needs run now. */
export function effectsOf({ state }: Pick<Turn, "state">, { graphs }: Context, root: string): Effect[] {
  return familyOf(state, root).flatMap((run) => {
    const move = nextMove(graphNamed(graphs, run.workflow), run);
    return move.kind === "act" ? move.actions.filter(isEffect).map((next) => ({ ...next, run })) : [];
  });
}
