import { cannotAnswer, refusal } from "../../failure.ts";
import { isOn, type Scope } from "../briefs/scope.ts";
import type { EventOf, RecordedEvent } from "../events.ts";
import { evolve } from "../slice.ts";
import type { TeamState } from "../state.ts";
import { Subject } from "../subjects.ts";
import { newTask, taskEffects } from "./state.ts";
import type { Assignment, Submission, Task } from "./task.ts";

/** Replays one task's own events, up to a record. It works for closed tasks, and loads no other task. */
export function replayTask(state: TeamState, id: string, upTo = Infinity): (Task & Assignment) | undefined {
  let task: Task | undefined;
  const assignment: Assignment = {};
  for (const recorded of state.past(id)) {
    const { event, seq } = recorded;
    if (seq > upTo) break;
    if (event.type === "task.added") task = newTask(event);
    else if (task) evolve(taskEffects, task, event, recorded);
    const given = event.type === "task.added" ? event : event.type === "task.changed" ? event.changes : {};
    for (const field of ["body", "accept", "verify", "forbid"] as const) {
      if (field in given) Object.assign(assignment, { [field]: Reflect.get(given, field) });
    }
  }
  return task && { ...task, ...assignment };
}

/** Any task, open or closed, with its assignment. */
export function findTask(state: TeamState, id: string): Task & Assignment {
  const task = replayTask(state, id);
  if (!task) throw cannotAnswer("unknown-task", `There is no task ${id}.`, "Run `teamwork task list --all`.");
  return task;
}

export function findOpenTask(state: TeamState, id: string): Task {
  const task = state.tasks.get(id);
  if (task) return task;
  const closed = findTask(state, id);
  const hint = `For more work on it, run \`teamwork task add ${closed.role} "<title>"\`.`;
  throw refusal("task-closed", `${closed.id} is already ${closed.status}.`, hint);
}

export function taskWithKey(state: TeamState, key: string): string | undefined {
  const event = state.past(Subject.key(key))[0]?.event;
  return event?.type === "task.added" ? event.task : undefined;
}

/** The open tasks that a lane holds or has claimed the review of. */
export function tasksOf(state: TeamState, lane: string): Task[] {
  return state.tasks.filter((task) => task.owner === lane || task.claim?.by === lane);
}

/** The open task that the engine filed for this trouble on this base. */
export function taskAbout(scope: Scope, trouble: string): Task | undefined {
  return scope.state.tasks.filter((task) => task.trouble === trouble && isOn(scope, task))[0];
}

/** Every closed task, or so many of the latest, in the order that they closed. */
export function closedTasks(state: TeamState, latest?: number): RecordedEvent<EventOf<"task.closed">>[] {
  return state.past(Subject.closed, latest) as RecordedEvent<EventOf<"task.closed">>[];
}

export function taskOfPr(state: TeamState, pr: string): string {
  const event = state.past(pr)[0]?.event;
  if (event?.type === "task.submitted") return event.task;
  throw cannotAnswer("unknown-pr", `There is no pull request ${pr}.`, "Run `teamwork pr list --all`.");
}

/** Why the task last came back to its author, unless its branch has been synced since. */
export function causeOfReturn(state: TeamState, id: string): EventOf<"task.returned">["cause"] | undefined {
  const last = state.past(id).findLast(({ event }) => /^task\.(returned|synced)$/.test(event.type))?.event;
  return last?.type === "task.returned" ? last.cause : undefined;
}

export function hasBranched(state: TeamState, id: string): boolean {
  return state.past(id).some(({ event }) => event.type === "task.branched");
}

export function lastSubmitted(state: TeamState, id: string): Submission | undefined {
  const last = state.past(id).findLast(({ event }) => event.type === "task.submitted")?.event;
  return last?.type === "task.submitted" ? last : undefined;
}
