import type { Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import { isUnderHost } from "../../system/process/under-host.ts";
import { stepOf } from "../../team/loop/blockers.ts";
import { findRun, openRun } from "../../team/workflows/lookup.ts";
import { type TrailEntry, trailOf } from "../../team/workflows/trail.ts";
import { otherMachine } from "./drivers.ts";
import { type RunStatus, workflowRow } from "./rows.ts";

/** Where a run stands, and the command that moves it on. */
export interface RunReport {
  runId: string;
  status: RunStatus;
  finalState: string;
  workflow: string;
  note?: string;
  /** The other machine that it runs on. */
  machine?: string;
  waitingFor?: { task?: string; question?: string; text?: string; choices?: string[] }[];
  next?: string;
}

/** None where a supervisor will see to it. In a conversation the lanes are its own, so the step is the task's. */
function nextWhileWaiting(session: Session, runId: string, ids: readonly string[]): string | undefined {
  const { state, team, caller } = session;
  const asked = ids.find((id) => state.questions[id]);
  if (asked) return `teamwork answer ${asked} "<answer>"`;
  const tasks = ids.flatMap((id) => state.tasks.get(id) ?? []);
  const blocked = tasks.find(({ status }) => status === "blocked");
  if (blocked) return stepOf(session, blocked).command;
  if (isSupervised(team.paths)) return undefined;
  if (!tasks[0] || tasks.length < ids.length) return `teamwork workflow continue ${runId}`;
  return isUnderHost(caller.env) ? stepOf(session, tasks[0]).command : "teamwork run";
}

export function reportOf(session: Session, runId: string): RunReport {
  const { state } = session;
  const run = findRun(state, runId);
  const { status, state: finalState, name: workflow, note, waitingFor: ids } = workflowRow(session, run);
  const report = { runId, status, finalState, workflow, note };
  if (status === "done" || status === "cancelled") return report;
  if (status === "failed") return { ...report, next: `teamwork workflow trace ${runId}` };
  const waitingFor = ids.map((id) => {
    const question = state.questions[id];
    return question
      ? { question: id, text: question.text, choices: question.options }
      : { task: id, text: state.tasks.get(id)?.title };
  });
  const next = status === "waiting" ? nextWhileWaiting(session, runId, ids) : `teamwork workflow continue ${runId}`;
  const machine = otherMachine(session, openRun(state, run.root));
  return { ...report, machine, waitingFor: status === "waiting" ? waitingFor : undefined, next };
}

export interface RunTrace extends RunReport {
  vars: Record<string, string>;
  trail: TrailEntry[];
  total: number;
}

/** With its last `most` visits; 0 gives all. */
export function traceOf(session: Session, runId: string, most = 50): RunTrace {
  const run = findRun(session.state, runId);
  const vars = Object.fromEntries(run.vars.map(({ key, command }) => [key, command]));
  return { ...reportOf(session, runId), vars, trail: trailOf(session.state, run, most), total: run.move };
}
