import { join } from "node:path";
import { expandHome } from "../../system/files/home.ts";
import { stepOf } from "../../team/loop/blockers.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import { type Assignment, type Finding, isClosedStatus, openFindings, type Task } from "../../team/tasks/task.ts";
import { waitsOf, wokenRuns } from "../../team/workflows/lookup.ts";
import { commandLine, indent, lines, oneLine, short } from "../../text.ts";
import type { Session } from "../session.ts";
import { isLane, isSupervised } from "../supervision.ts";

/** The fields of a task that every JSON document has. They are fixed, and `null` where a task has none. */
export interface TaskSummary extends Pick<Task, "id" | "role" | "title" | "status" | "priority" | "deps"> {
  owner: string | null;
  branch: string | null;
  worktree: string | null;
  mergeCommit: string | null;
}

export interface TaskDetail
  extends TaskSummary,
    Assignment,
    Pick<
      Task,
      | "brief"
      | "base"
      | "area"
      | "bug"
      | "report"
      | "paths"
      | "reviewers"
      | "exempt"
      | "reason"
      | "setback"
      | "pr"
      | "round"
      | "passes"
    > {
  /** The pinned commit. */
  commit?: string;
  /** The kept copies of what was submitted with it. */
  artifacts?: string[];
  approved: boolean;
  reverted?: boolean;
  claimedBy?: string;
  /** The open ones. */
  findings: Finding[];
  /** The command that moves it on. */
  next?: string;
}

export function summarize(task: Pick<Task, keyof TaskSummary>): TaskSummary {
  return {
    id: task.id,
    role: task.role,
    title: task.title,
    status: task.status,
    priority: task.priority,
    deps: task.deps,
    owner: task.owner ?? null,
    branch: task.branch ?? null,
    worktree: task.worktree === undefined ? null : expandHome(task.worktree),
    mergeCommit: task.mergeCommit ?? null,
  };
}

export function detail(session: Session, id: string): TaskDetail {
  const { state, team, caller } = session;
  const task = findTask(state, id);
  const { body, accept, verify, forbid, area, bug, paths, reviewers, exempt, reason, setback, pr, round, passes } =
    task;
  const closed = isClosedStatus(task.status);
  // Under a supervisor, what follows a submission or a pass is not its author's to type.
  const isHandedOn = isLane(caller.env) && task.status === "review" && task.claim?.by !== caller.env.TEAMWORK_AGENT;
  // Nor is an author ever shown the command that passes its own work.
  const isAuthors =
    task.status === "review" && !task.approval && task.holders?.includes(session.by) && session.by !== "ceo";
  return {
    ...summarize(task),
    ...{ body, accept, verify, forbid, area, bug, paths, reviewers, exempt, reason, setback, pr, round, passes },
    report: task.report,
    brief: task.brief,
    base: task.base,
    reverted: (task.mergeCommit && state.landed.reverted.includes(id)) || undefined,
    commit: task.submission?.commit,
    artifacts: task.submission?.artifacts?.map(({ keptAt }) => join(team.paths.tree, keptAt)),
    approved: task.approval !== undefined,
    claimedBy: task.claim?.by,
    findings: openFindings(task),
    next: closed ? resumption(session, id) : isHandedOn || isAuthors ? undefined : stepOf(session, task).command,
  };
}

/** Without a supervisor, nothing else would move on the workflow run that waited for a task. */
function resumption({ state, team }: Session, id: string): string | undefined {
  const run = wokenRuns(state).find((each) => waitsOf(state, each).some(({ task }) => task === id));
  return run && !isSupervised(team.paths) ? `teamwork workflow continue ${run.runId}` : undefined;
}

export function taskLine(
  task: Pick<Task, "id" | "status" | "priority" | "role" | "title"> & { owner?: string | null },
): string {
  const { id, status, priority, owner, role, title } = task;
  return `${id} ${status} ${priority} ${owner ?? role}: ${oneLine(title, 100)}`;
}

export function findingLine({ id, severity, by, round, text }: Finding): string {
  return `  ${id} (${severity}, ${by}, round ${round}): ${indent(text, "    ").trimStart()}`;
}

/** The goal and the standard that the work is held to. */
export function assignmentLines(task: Assignment & Pick<Task, "paths">): string[] {
  const { body, accept = [], paths = [], verify, forbid = [] } = task;
  return [
    ...(body ? [indent(body)] : []),
    ...accept.map((point, at) => `Accept ${at + 1}: ${oneLine(point)}`),
    ...(paths.length > 0 ? [`Paths: ${paths.join(", ")}`] : []),
    ...(verify ? [`Verify: ${commandLine(verify)}`] : []),
    ...forbid.map((entry) => `Forbidden: ${oneLine(entry)}`),
  ];
}

export function detailText({ task, reportText }: { task: TaskDetail; reportText?: string }): string {
  const marks = [
    task.bug && "bug",
    task.report && "report",
    task.area && `area ${task.area}`,
    task.exempt && "exempt from review",
    task.reviewers && `${task.reviewers} reviewers`,
  ].filter(Boolean);
  const review = [
    task.commit && `at ${short(task.commit)}`,
    task.claimedBy && `with ${task.claimedBy}`,
    task.passes && `passed by ${task.passes.join(", ")}`,
  ];
  return lines(
    `${task.id} ${task.status} ${task.priority} ${task.owner ?? task.role}: ${oneLine(task.title)}${marks.length > 0 ? ` (${marks.join(", ")})` : ""}`,
    assignmentLines(task),
    task.deps.length > 0 && `Deps: ${task.deps.join(", ")}`,
    task.worktree && `Worktree: ${task.worktree} (${task.branch})`,
    task.pr && `Pull request: ${[`${task.pr} round ${task.round}`, ...review].filter(Boolean).join(", ")}`,
    task.artifacts?.map((path) => `Artifact: ${oneLine(path)}`),
    reportText && indent(reportText, "  | "),
    task.mergeCommit && `Landed as ${short(task.mergeCommit)}${task.reverted ? ", and reverted" : ""}`,
    task.base && `Brief ${task.brief}, on ${task.base}`,
    task.reason && `Reason: ${oneLine(task.reason)}`,
    task.setback && `Came back:\n${indent(task.setback)}`,
    task.findings.length > 0 && ["Open findings:", ...task.findings.map(findingLine)],
    task.next && `Next: ${task.next}`,
  );
}

/** One line of what happened, and the next command. */
export function briefText({ task }: { task: TaskDetail }): string {
  return lines(taskLine(task), task.next && `Next: ${task.next}`);
}

export function moreRows(shown: number, total: number): string | false {
  return total > shown && `${shown} of ${total} shown; --limit 0 shows all.`;
}
