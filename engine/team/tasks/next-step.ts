import { acceptFlags, unaccepted } from "../bar/rules.ts";
import { eligibleReviewers } from "../review/claims.ts";
import { ADD_REVIEWER, laneFor } from "../roster/names.ts";
import { hasRight } from "../roster/roles.ts";
import type { Roster } from "../roster/state.ts";
import { isOwnWorktree, type Task } from "./task.ts";

export interface NextStep {
  /** The instance that the step falls to. */
  lane: string;
  command: string;
}

export function startCommand(lane: string): string {
  return `teamwork task next ${lane} --start`;
}

/** A checkout that the user has lent may hold files of their own, so no hint commits all of it. */
function isInOwnWorktree({ id, worktree = "" }: Task): boolean {
  return isOwnWorktree(worktree, id);
}

export function commitFlag(task: Task): string {
  return isInOwnWorktree(task) ? " --commit" : "";
}

export function selfcheckCommand(task: Task): string {
  if (task.report)
    return `teamwork selfcheck ${task.id} --by ${task.owner} --note "<what you did>" --artifact "<file>"`;
  return `teamwork selfcheck ${task.id} --by ${task.owner}${commitFlag(task)} --note "<what you did>" --test "<command>"`;
}

export function syncCommand({ id, owner }: Pick<Task, "id" | "owner">): string {
  return `teamwork branch sync ${id} --by ${owner}`;
}

/** Only the CEO may change the paths of a task that it has worked on, so any other holder asks by handing it back. */
export function widenCommand({ id, owner = "ceo" }: Pick<Task, "id" | "owner">): string {
  return hasRight(owner, "direct")
    ? `teamwork task set ${id} --by ${owner} --paths "<all of its globs>"`
    : `teamwork task handback ${id} --by ${owner} --reason "<why it needs those files>" --recommend "<the paths to add>"`;
}

/** The honest way out of a check that cannot be met. It uses up no attempt. */
export function wayOut({ id, owner }: Pick<Task, "id" | "owner">): string {
  return `Never weaken a check to pass it. If it contradicts the brief, say so, which costs no attempt: \`teamwork task handback ${id} --by ${owner} --reason "This check contradicts the brief: <which, and how>" --recommend "<what should change>"\`.`;
}

/** Where the self-check commits, it also reproduces a bug. */
export function reproCommand(task: Task): string {
  if (isInOwnWorktree(task)) return selfcheckCommand(task);
  return `teamwork tests repro ${task.id} --by ${task.owner} --pre-evidence "<command>"`;
}

/** The one command that moves an open task on, where nothing else stands in its way. */
export function nextStep(roster: Roster, task: Task): NextStep {
  const { id } = task;
  const lane = task.owner ?? laneFor(roster, task.role);
  if (task.status === "todo") return { lane, command: startCommand(lane) };
  if (task.status === "blocked") return { lane: "ceo", command: `teamwork task set ${id} --status todo --by ceo` };
  if (task.status !== "review") {
    if (!task.branch && !task.round) return { lane, command: `teamwork branch start --agent ${lane} --task ${id}` };
    return {
      lane,
      command: task.bug && !task.repro ? reproCommand(task) : selfcheckCommand(task),
    };
  }
  if (task.approval) {
    const lander = task.passes?.findLast((name) => !roster.retired.includes(name)) ?? "ceo";
    return { lane: lander, command: `teamwork pr merge --pr ${task.pr} --by ${lander}` };
  }
  const reviewer = task.claim?.by ?? eligibleReviewers(roster, task)[0];
  if (reviewer === undefined) return { lane: "ceo", command: ADD_REVIEWER };
  return {
    lane: reviewer,
    command: `teamwork review ${id} --by ${reviewer} --result pass --evidence "<command>"${acceptFlags(unaccepted(task, "reviewer"))}`,
  };
}
