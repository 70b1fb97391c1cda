import { Failure, failureText } from "../../failure.ts";
import { lines, oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { putQuestion } from "../person/questions.ts";
import type { PersonAnswer } from "../person/state.ts";
import type { TeamState } from "../state.ts";
import { findTask } from "../tasks/lookup.ts";
import { quotedReport } from "../tasks/reports.ts";
import type { Turn } from "../turn.ts";
import { choiceIn, objectionTo } from "./choices.ts";
import { giveTask, tasksRead } from "./giving.ts";
import type { Graph, Variable } from "./graph.ts";
import { endedRun, graphNamed } from "./lookup.ts";
import type { PendingAction } from "./moves.ts";
import { nextRunId, starting, variablesFor } from "./start.ts";
import type { ActionOutcome, WorkflowRun, WorkflowWait } from "./state.ts";
import { render, scopeOf, type TemplateScope } from "./templates.ts";

/** What advancing a root run and its children needs, besides the team's state. */
export interface Context {
  graphs: readonly Graph[];
  env: TemplateScope["env"];
}

function variable(key: string | undefined, command: string | undefined): Variable | undefined {
  return key === undefined || command === undefined ? undefined : { key, command };
}

export function acted(
  { runId, move }: WorkflowRun,
  { slot, action }: PendingAction,
  outcome: ActionOutcome,
  value?: string,
  reason?: string,
): TeamEvent {
  const saved = variable(action.saveAs, value);
  const savedReason = action.kind === "human" ? variable(action.saveReasonAs, reason) : undefined;
  return { type: "workflow.acted", runId, move, slot, kind: action.kind, ...outcome, saved, savedReason };
}

export function failedOutcome(failure: Failure): ActionOutcome {
  return { ok: false, text: failureText(failure).replace(/\.$/, "") };
}

/** Starts an action that needs only the ledger. A rule's refusal is the action's failure. */
export function begin(turn: Turn, { graphs, env }: Context, run: WorkflowRun, pending: PendingAction): TeamEvent[] {
  const { action, slot } = pending;
  const scope = scopeOf(run, env);
  const text = (template: string): string => render(template, scope);
  const { runId, move, root, key, path } = run;
  const step = { runId, move, slot, kind: action.kind };
  const waited = (awaited: WorkflowWait): TeamEvent => ({ type: "workflow.waited", ...step, ...awaited });
  try {
    switch (action.kind) {
      case "note": {
        const message = text(action.options.message);
        return [acted(run, pending, { ok: true, text: message }, message)];
      }
      case "agent": {
        const { events, ...awaited } = giveTask({ ...turn, by: run.by }, run, action.options, text);
        return [...events, waited(awaited)];
      }
      case "human": {
        const { question, choices: options, recommend, reads } = action.options;
        const reports = tasksRead(turn.state, reads, text).flatMap((task) => quotedReport(turn.state, task) ?? []);
        const { id, events } = putQuestion(turn, { text: lines(text(question), reports), options, recommend });
        return [...events, waited({ question: id })];
      }
      case "workflow": {
        const graph = graphNamed(graphs, action.options.name);
        const given = Object.entries(action.options.vars ?? {}).map(([name, value]) => [name, text(value)]);
        const vars = variablesFor(graph, Object.fromEntries(given));
        const child = nextRunId(turn.state.workflows);
        return [...starting(graph, { runId: child, root, key, path, vars }), waited({ child })];
      }
      default:
        return [];
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return [acted(run, pending, failedOutcome(error))];
  }
}

/** Records how an action came out once what it waited for is over. An answer that does not count is asked again. */
export function conclude(turn: Turn, context: Context, run: WorkflowRun, pending: PendingAction): TeamEvent[] {
  const { state } = turn;
  const { task, question = "", child = "" } = run.slots[pending.slot] ?? {};
  if (task !== undefined) {
    const { status, reason } = findTask(state, task);
    const text = `${task} is ${status}${reason ? `: ${oneLine(reason, 300).replace(/\.$/, "")}` : ""}`;
    return [acted(run, pending, { ok: status === "done", text }, task)];
  }
  if (pending.action.kind !== "human") {
    const status = endedRun(state, child)?.status;
    return [acted(run, pending, { ok: status === "done", text: `${child} ended as ${status}` }, child)];
  }
  const answer = answerTo(state, question);
  if (!answer) return [acted(run, pending, { ok: false, text: `${question} was withdrawn` })];
  if (objectionTo(pending.action.options, answer)) return begin(turn, context, run, pending);
  const { choice = answer.text, reason = "" } = choiceIn(pending.action.options, answer.text) ?? {};
  return [acted(run, pending, { ok: true, text: `${question}: ${answer.text}`, choice }, choice, reason)];
}

function answerTo(state: TeamState, question: string): PersonAnswer | undefined {
  return state.past(question).flatMap(({ event }) => (event.type === "question.answered" ? event : []))[0];
}
