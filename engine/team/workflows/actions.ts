import { Failure } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { putQuestion } from "../person/questions.ts";
import type { PersonAnswer } from "../person/state.ts";
import { findInstance, findRole, instancesOf, parseName } from "../roster/names.ts";
import type { TeamState } from "../state.ts";
import { decideAdd } from "../tasks/add.ts";
import { findTask } from "../tasks/lookup.ts";
import type { Turn } from "../turn.ts";
import type { AgentOptions, Graph, HumanOptions, Variable } from "./graph.ts";
import { endedRun, graphNamed } from "./lookup.ts";
import type { PendingAction } from "./moves.ts";
import { nextRunId, starting, variablesFor } from "./start.ts";
import { type ActionOutcome, own, type WorkflowRun, type WorkflowWait } from "./state.ts";
import { render, type TemplateScope } from "./templates.ts";

/** What advancing a root run and its children needs, besides the team's state. */
export interface Context {
  graphs: readonly Graph[];
  env: TemplateScope["env"];
}

export function scopeOf(run: WorkflowRun, env: TemplateScope["env"]): TemplateScope {
  const { runId, workflow, state, vars } = run;
  return { runId, workflow, state, iteration: String(own(run.visits, state)), vars, env };
}

export function acted(
  { runId, move }: WorkflowRun,
  { slot, action }: PendingAction,
  outcome: ActionOutcome,
  value?: string,
): TeamEvent {
  const saved: Variable | undefined =
    action.saveAs === undefined || value === undefined ? undefined : { key: action.saveAs, command: value };
  return { type: "workflow.acted", runId, move, slot, kind: action.kind, ...outcome, saved };
}

export function failedOutcome({ message, hint }: Failure): ActionOutcome {
  return { ok: false, text: `${message} ${hint}`.replace(/\.$/, "") };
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
        const { question, choices: options, recommend } = action.options;
        const { id, events } = putQuestion(turn, { text: text(question), options, recommend });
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

function giveTask(
  turn: Turn,
  run: WorkflowRun,
  { role: named, input, title, accept, distinct, noReview: exempt, ...terms }: AgentOptions,
  text: (template: string) => string,
): WorkflowWait & { events: TeamEvent[] } {
  const { roster } = turn.state;
  const name = text(named);
  const role = findRole(roster, name);
  let lane = parseName(name).instance === undefined || name === role ? undefined : findInstance(roster, name);
  if (distinct && lane === undefined) {
    const taken = Object.values(run.slots).map((each) => each.lane);
    const instances = instancesOf(roster, role);
    lane = instances.find((each) => !taken.includes(each)) ?? findInstance(roster, `${role}-${instances.length + 1}`);
  }
  const body = text(input);
  const heading = oneLine(title === undefined ? (body.trim().split("\n")[0] ?? "") : text(title), 200);
  const draft = { role, title: heading || `${run.workflow}: ${run.state}`, body, accept: accept?.map(text), exempt };
  const { events, outcomes } = decideAdd(turn, [{ ...draft, ...terms }]);
  const task = outcomes[0]?.task ?? "";
  return { task, lane, events: lane === undefined ? events : [...events, { type: "task.assigned", task, lane }] };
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
  return [acted(run, pending, { ok: true, text: `${question}: ${answer.text}`, choice: answer.text }, answer.text)];
}

function answerTo(state: TeamState, question: string): PersonAnswer | undefined {
  return state.past(question).flatMap(({ event }) => (event.type === "question.answered" ? event : []))[0];
}

export function objectionTo({ choices, personOnly }: HumanOptions, answer: PersonAnswer): string | undefined {
  if (personOnly && answer.relayed) return "only the person may answer it, not the CEO for them";
  if (!choices || choices.includes(answer.text)) return undefined;
  return `the answer is one of ${oneLine(choices.join(", "), 300)}`;
}
