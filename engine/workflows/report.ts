import type { Session } from "../project/session.ts";
import { findRun, openRun } from "../team/workflows/lookup.ts";
import { elsewhere } from "./drivers.ts";
import { type Status, workflowRow } from "./rows.ts";

/** Where a run stands, and the command that moves it on. */
export interface RunReport {
  runId: string;
  status: Status;
  finalState: string;
  workflow: string;
  note?: string;
  /** The other machine that it runs on. */
  machine?: string;
  waitingFor?: { task?: string; question?: string; text?: string; choices?: string[] }[];
  next?: string;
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
      : { task: id, text: state.tasks[id]?.title };
  });
  const asked = ids.find((id) => state.questions[id]);
  const next = asked ? `teamwork answer ${asked} "<answer>"` : `teamwork workflow continue ${runId}`;
  const machine = elsewhere(session, openRun(state, run.root));
  return { ...report, machine, waitingFor: status === "waiting" ? waitingFor : undefined, next };
}
