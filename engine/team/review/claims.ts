import { type Failure, nothingToDo, refusal } from "../../failure.ts";
import { count } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { redLineAbout, requireNoRedLine } from "../person/stops.ts";
import { instancesOf } from "../roster/names.ts";
import type { Roster } from "../roster/state.ts";
import { type Backlog, backlogOf } from "../tasks/backlog.ts";
import { findOpenTask } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import { lacksRight, overrule, requireRight, type Turn } from "../turn.ts";

/** What waits for a verdict: by priority, then the longest waiting. */
export function reviewQueue(tasks: readonly Task[]): Task[] {
  const order = (task: Task): string => `${task.priority}${task.submission?.at}`;
  return tasks
    .filter((task) => task.status === "review" && !task.approval)
    .sort((a, b) => Number(order(a) > order(b)) - Number(order(a) < order(b)));
}

export function mayReview(task: Task, reviewer: string): boolean {
  return !task.holders?.includes(reviewer) && !task.passes?.includes(reviewer);
}

export function eligibleReviewers(roster: Roster, task: Task): string[] {
  return instancesOf(roster, "reviewer").filter((reviewer) => mayReview(task, reviewer));
}

function claimOf(backlog: Backlog, reviewer: string): Task | undefined {
  return backlog.held.find((task) => task.claim?.by === reviewer);
}

/** A reviewer that already has a claim gets that one again. */
export function decideNextReview(turn: Turn): { task: Task; events: TeamEvent[] } {
  requireRight(turn, "review", "review");
  requireNoRedLine(turn.state, turn.by);
  const backlog = backlogOf(turn);
  const queue = reviewQueue(backlog.held).filter(({ id }) => !redLineAbout(turn.state, id));
  const task = claimOf(backlog, turn.by) ?? queue.find((each) => !each.claim && mayReview(each, turn.by));
  if (task) return { task, events: decideReviewClaim(turn, task.id) };
  const why =
    queue.length === 0
      ? "nothing waits for review"
      : `of ${count(queue.length, "deliverable")}, each is claimed, its own work or already passed by it`;
  throw nothingToDo("nothing-to-review", `Nothing for ${turn.by} to review: ${why}.`, "Run `teamwork review --queue`.");
}

/** A reviewer holds one claim at a time, and a task has one claimant. No events means that it holds this already. */
export function decideReviewClaim(turn: Turn, id: string): TeamEvent[] {
  const { by } = turn;
  const current = findOpenTask(turn.state, id);
  requireNoRedLine(turn.state, by, id);
  if (current.claim?.by === by) return [];
  if (current.status !== "review") {
    const hint = `Run \`teamwork task show ${id}\` for its next step.`;
    throw refusal("not-in-review", `${id} is ${current.status}, so there is nothing to review.`, hint);
  }
  const backlog = backlogOf(turn);
  const task = backlog.byId.get(id) as Task;
  const overrides = overrule(turn, id, lacksRight(turn, "review", "review"), ownWork(turn, task));
  const obstacle = obstacleToClaim(backlog, task, by);
  if (obstacle) throw obstacle;
  return [...overrides, ...backlog.freed, { type: "review.claimed", task: id, reviewer: by }];
}

/** It names no other `--by`: the author's next step is not to become someone else. */
function leaveItToAnother({ state }: Turn, task: Task, message: string): Failure {
  const hire =
    eligibleReviewers(state.roster, task).length === 0 ? " The CEO adds one with `teamwork roster add reviewer`." : "";
  return refusal(
    "own-work",
    message,
    `Leave it to a reviewer: another agent, in a conversation and a folder of its own.${hire}`,
  );
}

function ownWork(turn: Turn, task: Task): Failure | false | undefined {
  return (
    task.holders?.includes(turn.by) &&
    leaveItToAnother(turn, task, `${turn.by} has held ${task.id}, so it may not review it.`)
  );
}

/** What shows who a caller is, whatever name it types. */
export interface Signs {
  /** The task whose own worktree it is in. */
  worktreeOf?: string;
  /** The instances that its conversation has worked as, and the tasks that it has submitted. */
  workedAs: readonly string[];
  submitted?: readonly string[];
}

export function admitAsReviewer(turn: Turn, id: string, { worktreeOf, workedAs, submitted }: Signs): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  const isAuthor = submitted?.includes(id) || task.holders?.some((name) => workedAs.includes(name));
  const sign =
    worktreeOf === id ? `This is the worktree of ${id}` : isAuthor && `This conversation has worked on ${id}`;
  if (!sign || task.holders?.includes(turn.by)) return [];
  return overrule(turn, id, leaveItToAnother(turn, task, `${sign}, so it may not review it as ${turn.by}.`));
}

function obstacleToClaim(backlog: Backlog, task: Task, by: string): Failure | undefined {
  const { id } = task;
  const next = `Run \`teamwork task next ${by} --start\` for another.`;
  if (task.approval) {
    return refusal(
      "already-approved",
      `${id} is approved.`,
      `A supervisor lands it. Where none runs, run \`teamwork pr merge --pr ${task.pr} --by ${by}\`.`,
    );
  }
  if (task.passes?.includes(by))
    return refusal("already-passed", `${by} has passed ${id}; another reviewer is next.`, next);
  if (task.claim) return refusal("review-claimed", `${task.claim.by} is reviewing ${id}.`, next);
  const other = claimOf(backlog, by)?.id;
  const hint = `Rule on it, or run \`teamwork review ${other} --release --by ${by}\`.`;
  return other === undefined ? undefined : refusal("reviewer-busy", `${by} is already reviewing ${other}.`, hint);
}

export function decideReviewRelease(turn: Turn, id: string): TeamEvent[] {
  const reviewer = findOpenTask(turn.state, id).claim?.by;
  if (reviewer === undefined)
    throw refusal("not-claimed", `Nobody is reviewing ${id}.`, "Run `teamwork review --queue`.");
  return [
    ...overrule(turn, id, reviewer !== turn.by && lacksRight(turn, "dispatch", `release the claim of ${reviewer}`)),
    { type: "review.released", task: id, reviewer },
  ];
}
