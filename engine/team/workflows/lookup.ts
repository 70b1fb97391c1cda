import { cannotAnswer } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamState } from "../state.ts";
import type { Graph } from "./graph.ts";
import { type EndedRun, own, runSubject, WORKFLOW_RUNS, type WorkflowRun, type WorkflowWait } from "./state.ts";

export type Ended = EndedRun & { since: string; seq: number };

export function openRun(state: TeamState, runId: string): WorkflowRun | undefined {
  return own(state.workflows.open, runId);
}

function endingsUnder(state: TeamState, subject: string): Ended[] {
  return state
    .past(subject)
    .flatMap(({ event, at, seq }) => (event.type === "workflow.ended" ? { ...event, since: at, seq } : []));
}

export function endedRun(state: TeamState, runId: string): Ended | undefined {
  return endingsUnder(state, runSubject(runId))[0];
}

/** Those that `workflow clean` has not put away, oldest first. */
export function endedRuns(state: TeamState): Ended[] {
  return endingsUnder(state, WORKFLOW_RUNS).filter(({ seq }) => seq > state.workflows.cleanedAt);
}

export function anyRun(state: TeamState, runId: string): WorkflowRun | Ended | undefined {
  return openRun(state, runId) ?? endedRun(state, runId);
}

export function findRun(state: TeamState, runId: string): WorkflowRun | Ended {
  const run = anyRun(state, runId);
  if (run) return run;
  throw cannotAnswer("unknown-run", `There is no run ${oneLine(runId, 80)}.`, "Run `teamwork workflow list --all`.");
}

/** The definitions that a family of runs started with. */
export function graphsOf(state: TeamState, root: string): Graph[] {
  const start = state.past(runSubject(root))[0]?.event;
  return (start?.type === "workflow.started" && start.graphs) || [];
}

export function graphNamed(graphs: readonly Graph[], name: string): Graph {
  return graphs.find((graph) => graph.name === name) as Graph;
}

/** The open runs under a root, each after its parent. */
export function familyOf(state: Pick<TeamState, "workflows">, root: string): WorkflowRun[] {
  return Object.values(state.workflows.open).filter((run) => run.root === root);
}

export function awaitedBy(run: WorkflowRun): (WorkflowWait & { slot: string })[] {
  return Object.entries(run.slots).flatMap(([slot, each]) => (each.ok === undefined ? { ...each, slot } : []));
}

/** The tasks and questions that a run waits for, through its children too. */
export function waitsOf(state: TeamState, run: WorkflowRun): WorkflowWait[] {
  return awaitedBy(run).flatMap(({ task, question, child }) => {
    const inner = child === undefined ? undefined : openRun(state, child);
    return inner ? waitsOf(state, inner) : { task, question, child };
  });
}

/** The run that put a question, with the slot that waits on it. */
export function runAsking(state: TeamState, question: string): { run: WorkflowRun; slot: string } | undefined {
  return Object.values(state.workflows.open).flatMap((run) =>
    awaitedBy(run).flatMap((each) => (each.question === question ? { run, slot: each.slot } : [])),
  )[0];
}

export function openRoots(state: TeamState): WorkflowRun[] {
  return Object.values(state.workflows.open).filter(({ runId, root }) => runId === root);
}

export function isOver(state: TeamState, { task, question, child = "" }: WorkflowWait): boolean {
  if (task !== undefined) return !state.tasks.get(task);
  return question === undefined ? !openRun(state, child) : !state.questions[question];
}

/** Paused roots with something new to act on. */
export function wokenRuns(state: TeamState): WorkflowRun[] {
  return Object.values(state.workflows.open).filter(
    (run) => run.paused && waitsOf(state, run).some((awaited) => isOver(state, awaited)),
  );
}
