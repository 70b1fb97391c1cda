import type { Slice } from "../slice.ts";
import type { Graph, Variable } from "./graph.ts";
import { isNamedBy, type NamedRun, type RunName } from "./run-names.ts";

/** What an action waits for. */
export interface WorkflowWait {
  task?: string;
  question?: string;
  child?: string;
  /** The instance that its task was reserved for. */
  lane?: string;
}

export interface ActionOutcome {
  ok: boolean;
  /** A note's message, a person's answer, or why it failed. */
  text?: string;
  choice?: string;
  run?: string;
}

export type WorkflowEnding = "done" | "failed" | "cancelled";

interface Identity {
  runId: string;
  workflow: string;
  /** The run at the top of its family, which is itself unless it is a child. */
  root: string;
  label?: string;
  /** The owner. The field is named `key` so that masking leaves it fit to be matched. */
  key?: string;
  /** The checkout that it was started in. */
  path: string;
}

export interface WorkflowRun extends Identity {
  by: string;
  startedAt: string;
  vars: Variable[];
  state: string;
  /** When it entered the state, or ended. */
  since: string;
  /** How many states it has entered. */
  move: number;
  visits: Record<string, number>;
  /** The actions and guards of this visit: `enter.0`, `guard.1`, `exit.0`. One without `ok` waits. */
  slots: Record<string, WorkflowWait & Partial<ActionOutcome>>;
  /** How the latest state with actions came out, for the guards of a state with none. */
  carried?: ActionOutcome;
  /** The name of the transition that led to this state. */
  trigger?: string;
  /** The latest task that it gave. */
  task?: string;
  /** On a root: the one process that may execute the family's actions. */
  driver?: string;
  /** Where that process is, in a team on several machines. */
  machine?: string;
  /** On a root: its driver stopped because every action was waiting. */
  paused?: boolean;
  note?: string;
}

export interface EndedRun extends Identity, Pick<WorkflowRun, "by" | "startedAt" | "state" | "move" | "vars"> {
  status: WorkflowEnding;
  note?: string;
}

type RunMove = { runId: string; move: number };

export type WorkflowEvent =
  /** A root holds its own graph first, then that of every workflow that it may call. */
  | ({ type: "workflow.started"; vars: Variable[]; graphs?: Graph[] } & Identity)
  | { type: "workflow.driven"; runId: string; driver: string; machine?: string }
  | { type: "workflow.paused"; runId: string }
  | ({
      type: "workflow.entered";
      state: string;
      iteration: number;
      carried?: ActionOutcome;
      trigger?: string;
    } & RunMove)
  | ({ type: "workflow.waited"; slot: string; kind: string } & RunMove & WorkflowWait)
  | ({ type: "workflow.acted"; slot: string; kind: string; saved?: Variable; savedReason?: Variable } & RunMove &
      ActionOutcome)
  | ({ type: "workflow.ended" } & EndedRun)
  /** Runs that ended up to here leave the lists. */
  | { type: "workflow.cleaned" }
  /** `key` is the viewer. `awaited` stands for runs that begin later. */
  | { type: "run.watched"; key: string; runs: string[]; awaited?: RunName }
  | { type: "run.unwatched"; key: string; runs: string[]; awaited?: RunName };

export interface Workflows {
  /** The highest number in an id such as W-0007. */
  last: number;
  open: Record<string, WorkflowRun>;
  /** The ids of the few that ended last. */
  recent: string[];
  cleanedAt: number;
  /** The record with which the latest supervisor began. */
  supervisedFrom: number;
  watches: { viewer: string; run: string }[];
  awaited: (RunName & { viewer: string })[];
}

/** The subject that every ended run is filed under. */
export const WORKFLOW_RUNS = "WorkflowRuns";
export const MOVES_A_PAGE = 128;
const RECENT = 20;

export const runSubject = (runId: string): string => `workflow:${runId}`;
export const trailSubject = (runId: string, move: number): string =>
  `trail:${runId}:${Math.floor(move / MOVES_A_PAGE)}`;

/** For records keyed by a user's word, which may be `constructor`. */
export function own<T>(record: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

function change({ open }: Pick<Workflows, "open">, runId: string, apply: (run: WorkflowRun) => unknown): void {
  const run = own(open, runId);
  if (run) apply(run);
}

/** A name that is watched for a year must not grow the hot state without end. */
const MOST_WATCHES = 500;

function watchIfAwaited(state: Workflows, run: NamedRun): void {
  const viewers = new Set(state.awaited.flatMap((each) => (isNamedBy(each, run) ? each.viewer : [])));
  if (viewers.size === 0) return;
  state.watches = [...state.watches, ...[...viewers].map((viewer) => ({ viewer, run: run.runId }))].slice(
    -MOST_WATCHES,
  );
}

export const workflows: Slice<Workflows> = {
  initial: () => ({ last: 0, open: {}, recent: [], cleanedAt: 0, supervisedFrom: 0, watches: [], awaited: [] }),
  files(event) {
    switch (event.type) {
      case "workflow.started":
        return [runSubject(event.runId)];
      case "workflow.ended":
        return [runSubject(event.runId), WORKFLOW_RUNS];
      case "workflow.entered":
      case "workflow.waited":
      case "workflow.acted":
        return [trailSubject(event.runId, event.move)];
      case "run.recorded":
        return event.step && [trailSubject(event.step.runId, event.step.move)];
      default:
        return undefined;
    }
  },
  on: {
    "workflow.started": (state, { type: _, graphs, ...start }, { by, at }) => {
      state.last = Math.max(state.last, Number(/^W-(\d{4,9})$/.exec(start.runId)?.[1] ?? 0));
      state.open[start.runId] = { ...start, by, startedAt: at, state: "", since: at, move: 0, visits: {}, slots: {} };
      if (start.root === start.runId) watchIfAwaited(state, start);
    },
    "lane.started": (state, { laneRun: runId, task: label }) => watchIfAwaited(state, { runId, label }),
    "supervisor.started": (state, _, { seq }) => Object.assign(state, { supervisedFrom: seq }),
    "workflow.driven": (state, { runId, driver, machine }) =>
      change(state, runId, (run) => Object.assign(run, { driver, machine, paused: undefined })),
    "workflow.paused": (state, { runId }) =>
      change(state, runId, (run) => Object.assign(run, { driver: undefined, machine: undefined, paused: true })),
    "workflow.entered": (all, { runId, move, state, iteration, carried, trigger }, { at }) =>
      change(all, runId, (run) => {
        Object.assign(run, { state, move, carried, trigger, since: at, slots: {} });
        run.visits[state] = iteration;
      }),
    "workflow.waited": (state, { runId, slot, task, question, child, lane }) =>
      change(state, runId, (run) => {
        run.slots[slot] = { task, question, child, lane };
        if (task !== undefined) run.task = task;
      }),
    "workflow.acted": (state, { runId, slot, kind, ok, text, choice, saved, savedReason }) =>
      change(state, runId, (run) => {
        run.slots[slot] = { ...run.slots[slot], ok, text, choice };
        if (kind === "note") run.note = text;
        for (const given of [saved ?? [], savedReason ?? []].flat())
          run.vars = run.vars.map((each) => (each.key === given.key ? given : each));
      }),
    "run.recorded": (state, { step, run: id, exit, timedOut }) =>
      step &&
      change(state, step.runId, (run) => {
        const text = timedOut ? `${id} timed out` : `${id} gave exit ${exit}`;
        if (run.move === step.move) run.slots[step.slot] ??= { ok: exit === 0, text };
      }),
    "workflow.ended": (state, { runId }) => {
      delete state.open[runId];
      state.recent = [...state.recent, runId].slice(-RECENT);
    },
    "workflow.cleaned": (state, _, { seq }) => Object.assign(state, { cleanedAt: seq, recent: [] }),
    "run.watched": (state, { key, runs, awaited }) => {
      state.watches.push(...runs.map((run) => ({ viewer: key, run })));
      if (awaited) state.awaited = [...state.awaited, { ...awaited, viewer: key }].slice(-MOST_WATCHES);
    },
    "run.unwatched": (state, { key, runs, awaited }) => {
      state.awaited = state.awaited.filter(({ viewer, name }) => viewer !== key || name !== awaited?.name);
      state.watches = state.watches.filter(({ viewer, run }) => viewer !== key || !runs.includes(run));
    },
  },
};
