import type { Session } from "../../project/session.ts";
import type { TeamState } from "../../team/state.ts";
import { isOver, openRoots, waitsOf } from "../../team/workflows/lookup.ts";
import type { EndedRun, WorkflowRun, WorkflowWait } from "../../team/workflows/state.ts";
import { endingText, latestEnded } from "../../team/workflows/supervised.ts";
import { oneLine, some } from "../../text.ts";
import { RUN_VARIABLE } from "./drivers.ts";
import { reportOf } from "./report.ts";

/** What the person is told of a run, and the command that moves it on. */
export interface RunNotice {
  runId: string;
  message: string;
  fix?: string;
}

/** The open runs, but for one whose command started this process, and so waits for it. */
export function runsInPlay({ state, caller }: Session): WorkflowRun[] {
  return openRoots(state).filter(({ runId }) => runId !== caller.env[RUN_VARIABLE]);
}

function waitText(state: TeamState, run: WorkflowRun): string {
  const waits = waitsOf(state, run);
  const idOf = ({ task, question, child = "" }: WorkflowWait): string => task ?? question ?? child;
  const over = waits.find((awaited) => isOver(state, awaited));
  if (over) return `can go on, since ${idOf(over)} is closed`;
  const blocked = waits.map(({ task = "" }) => state.tasks.get(task)).find((task) => task?.status === "blocked");
  if (!blocked) return `waits for ${some(waits.map(idOf))}`;
  return `waits for ${blocked.id}, which is blocked: ${oneLine(blocked.reason ?? "", 200).replace(/\.$/, "")}`;
}

export function noticeOfOpen(session: Session, run: WorkflowRun): RunNotice {
  const { state } = session;
  const { runId, workflow, status, finalState, machine, next } = reportOf(session, run.runId);
  const lost = "was cut off, and its step will run again from the start";
  const is =
    status === "waiting" ? waitText(state, run) : status === "lost" ? lost : `runs${machine ? ` on ${machine}` : ""}`;
  return { runId, message: `${runId} (${workflow}), in ${finalState}, ${is}.`, fix: next };
}

export function noticeOfEnded(run: EndedRun): RunNotice {
  const { runId, status } = run;
  return { runId, message: endingText(run), fix: status === "failed" ? `teamwork workflow trace ${runId}` : undefined };
}

/** The open runs, and each workflow's latest if it failed. */
export function workflowNotices(session: Session): RunNotice[] {
  const open = openRoots(session.state);
  const latest = new Map(latestEnded(session.state).map((run) => [run.workflow, run]));
  const failed = [...latest.values()].filter(({ status }) => status === "failed");
  return [...failed.map(noticeOfEnded), ...open.map((run) => noticeOfOpen(session, run))];
}

export function noticeText({ message, fix }: RunNotice): string {
  return `${message}${fix ? ` Next: ${fix}` : ""}`;
}
