import { type Failure, nothingToDo, refusal } from "../../failure.ts";
import { count, lines, some } from "../../text.ts";
import { unaccepted } from "../bar/rules.ts";
import { heldPlanOf, heldPlans } from "../briefs/plan.ts";
import { deadlockOf } from "../disputes/deadlock.ts";
import type { TeamEvent } from "../events.ts";
import { redLineAbout, requireNoRedLine } from "../person/stops.ts";
import { staffedRoles } from "../roster/names.ts";
import { hasRight, type Role, roleOf } from "../roster/roles.ts";
import { awaitedAccess } from "../sandbox/access.ts";
import type { TeamState } from "../state.ts";
import { lacksRight, overrule, type Turn } from "../turn.ts";
import {
  type Backlog,
  backlogOf,
  bestReady,
  collision,
  countIn,
  isFree,
  obstacleTo,
  type ReadyQueue,
  readyQueues,
  tasksIn,
} from "./backlog.ts";
import { findOpenTask } from "./lookup.ts";
import type { OutlineTest, TaskOutline } from "./open.ts";
import { isAssigned, isBeingWorked, isInProgress, type Task } from "./task.ts";
import { notHolder, requireHolder, requireNotLanding, requireTransition } from "./transitions.ts";

/** Why a task is handed to no lane for now. */
export function withheld(state: TeamState, task: Task): { why: string; fix: string } | undefined {
  const line = redLineAbout(state, task.id);
  if (line) return { why: `is stopped at the red line ${line.id}`, fix: "teamwork redline list" };
  if (heldPlanOf(state, task)) return { why: "waits for the person to approve its plan", fix: "teamwork ask list" };
  const question = awaitedAccess(state, task.id);
  if (question) return { why: `waits for the person's answer to ${question}`, fix: "teamwork ask list" };
  if (unaccepted(task, "ceo").length > 0)
    return {
      why: "changes what defines a criterion, which is for the CEO to accept",
      fix: `teamwork task show ${task.id}`,
    };
  const dispute = deadlockOf(state, task)?.id;
  return dispute ? { why: `waits for a ruling on ${dispute}`, fix: `teamwork dispute show ${dispute}` } : undefined;
}

/** The ready tasks that may be given out, by the role that works them. */
export function queuesOf({ state }: Turn, backlog: Backlog): Map<Role, ReadyQueue> {
  const stopped = [...Object.values(state.redlines), ...Object.values(state.disputes)]
    .flatMap(({ task = "" }) => state.tasks.get(task) ?? [])
    .filter((task) => withheld(state, task));
  const unapproved = heldPlans(state).flatMap(({ number }) => state.tasks.filter(({ brief }) => brief === number));
  return readyQueues(backlog, staffedRoles(state.roster), [...stopped, ...unapproved]);
}

/** The task that a lane should take up now, `given` first while it works on that one. Exit 3 says why there is none. */
export function decideNext(turn: Turn, lane: string, given?: string): { task: Task; events: TeamEvent[] } {
  requireNoRedLine(turn.state, lane);
  const backlog = backlogOf(turn);
  const own = backlog.held.filter((task) => task.owner === lane);
  const begun = own.filter((each) => isBeingWorked(each) && !withheld(turn.state, each));
  const task =
    begun.find(({ id }) => id === given) ??
    begun.find(({ returned }) => returned) ??
    firstReady(turn, backlog, lane, own);
  return { task, events: [...overrule(turn, task.id, forAnother(turn, lane)), ...claiming(backlog, task.id, lane)] };
}

/** A claim is recorded after the ended leases that the backlog took to be freed. */
function claiming({ freed }: Backlog, task: string, lane: string, reason?: string): TeamEvent[] {
  return [...freed, { type: "task.claimed", task, lane, reason }];
}

function firstReady(turn: Turn, backlog: Backlog, lane: string, own: Task[]): Task {
  const full = atLimit(turn, lane, own.filter(isInProgress));
  if (full) throw nothingToDo(full.code, full.message, full.hint);
  const role = roleOf(lane);
  const waits = (task: TaskOutline): boolean => backlog.worker[task.role] === role && !isInProgress(task);
  const inProgress = backlog.held.filter(isInProgress);
  const mayStart = (task: Task): boolean => !collision(backlog.byId, task, inProgress) && !withheld(turn.state, task);
  const task =
    bestReady(backlog, (each) => each.owner === lane && isAssigned(each), mayStart) ??
    bestReady(backlog, (each) => waits(each) && isFree(each), mayStart);
  if (task) return task;
  throw nothingReady(turn.state, backlog, lane, waits, own);
}

function nothingReady(state: TeamState, backlog: Backlog, lane: string, waits: OutlineTest, own: Task[]): Failure {
  const queued = countIn(backlog, waits);
  const obstacles = tasksIn(backlog, waits, 5).map((task) => {
    const { id, owner = lane } = task;
    if (task.status === "blocked") return { id, why: "is blocked", fix: `teamwork task show ${id}` };
    const taken = { why: `is assigned to ${owner}`, fix: "teamwork pulse --commit" };
    return { id, ...(withheld(state, task) ?? obstacleTo(backlog, task) ?? taken) };
  });
  const working = own.find(isBeingWorked);
  const fix = working ? `teamwork task show ${working.id}` : (obstacles[0]?.fix ?? "teamwork loop");
  const message = lines(
    `Nothing is ready for ${lane}: ${queued === 0 ? "no task waits in its queue" : `its queue has ${count(queued, "task")}`}.`,
    obstacles.map(({ id, why }) => `  ${id} ${why}.`),
    working && `It already holds ${working.id}.`,
  );
  return nothingToDo("nothing-ready", message, `Run \`${fix}\`.`);
}

function atLimit({ settings }: Turn, lane: string, held: Task[]): Failure | undefined {
  const first = held.find(isBeingWorked) ?? held[0];
  if (held.length < settings.LaneWip || !first) return undefined;
  const holding = some(held.map((task) => `${task.id} (${task.status})`));
  return refusal(
    "lane-full",
    `${lane} is at its limit of ${count(settings.LaneWip, "task")} (LaneWip): ${holding}.`,
    `Finish one first; \`teamwork task show ${first.id}\` has its next step.`,
  );
}

function forAnother(turn: Turn, lane: string): Failure | undefined {
  return turn.by === lane ? undefined : lacksRight(turn, "dispatch", `move work for ${lane}`);
}

function wrongQueue(backlog: Backlog, task: Task, lane: string): Failure | undefined {
  if (backlog.worker[task.role] === roleOf(lane)) return undefined;
  const hint = `Name an instance of that role, or move the task: \`teamwork task set ${task.id} --role ${roleOf(lane)}\`.`;
  return refusal("wrong-role", `${task.id} is ${task.role} work, and ${lane} does not do that.`, hint);
}

/** The objections to a lane starting on a task that it is not working on yet. */
function objectionsToStart(turn: Turn, backlog: Backlog, task: Task, lane: string): (Failure | undefined)[] {
  const obstacle = isInProgress(task) ? undefined : obstacleTo(backlog, task);
  const held = backlog.held.filter((each) => each.owner === lane && each.id !== task.id && isInProgress(each));
  return [
    task.owner === lane ? undefined : wrongQueue(backlog, task, lane),
    obstacle && refusal(obstacle.code, `${task.id} ${obstacle.why}.`, `Run \`${obstacle.fix}\`.`),
    atLimit(turn, lane, held),
  ];
}

/** A lane takes up one named task: its own, or one that is free. */
export function decideStart(turn: Turn, id: string, lane: string): TeamEvent[] {
  const recorded = findOpenTask(turn.state, id);
  requireNoRedLine(turn.state, lane, id);
  const backlog = backlogOf(turn);
  // A holder that comes back to a lease that has ended keeps the task, as long as nobody has taken it.
  const task = recorded.owner === lane ? recorded : (backlog.byId.get(id) as Task);
  if (task.owner !== undefined && task.status !== "blocked") requireHolder(task, lane);
  if (task.status === "review" || (isBeingWorked(task) && !task.returned)) return [];
  const objections = isBeingWorked(task) ? [] : objectionsToStart(turn, backlog, task, lane);
  return [...overrule(turn, id, forAnother(turn, lane), ...objections), ...claiming(backlog, id, lane)];
}

export function decideAssign(turn: Turn, id: string, lane: string): TeamEvent[] {
  findOpenTask(turn.state, id);
  requireNoRedLine(turn.state, lane, id);
  const backlog = backlogOf(turn);
  const task = backlog.byId.get(id) as Task;
  if (task.owner === lane && task.status !== "blocked") return [];
  if (isInProgress(task)) requireHolder(task, lane);
  if (task.status === "blocked") {
    throw refusal("task-blocked", `${id} is blocked.`, `Unblock it first: \`teamwork task set ${id} --status todo\`.`);
  }
  const held = backlog.held.filter((each) => each.owner === lane);
  const taking = forAnother(turn, task.owner ?? lane);
  return [
    ...overrule(turn, id, taking, wrongQueue(backlog, task, lane), atLimit(turn, lane, held)),
    ...backlog.freed,
    { type: "task.assigned", task: id, lane },
  ];
}

/** Affects only the holder that it names, so a late release cannot take a task from its next holder. */
export function decideRelease(turn: Turn, id: string, holder: string | undefined, reason?: string): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  if (task.owner === undefined && task.status === "todo") {
    throw refusal("not-holder", `Nobody holds ${id}.`, `Run \`teamwork task show ${id}\`.`);
  }
  if (holder !== undefined) requireHolder(task, holder);
  requireTransition(task, "todo");
  return [
    ...overrule(turn, id, notInCharge(turn, task)),
    { type: "task.released", task: id, lane: task.owner, reason },
  ];
}

/** A held task is for its holder, or a dispatcher, to change. */
export function notInCharge(turn: Turn, task: Task): Failure | undefined {
  return task.owner !== undefined && !hasRight(turn.by, "dispatch") ? notHolder(task, turn.by) : undefined;
}

export function requireInCharge(turn: Turn, task: Task): void {
  requireNotLanding(turn, task);
  const objection = notInCharge(turn, task);
  if (objection) throw objection;
}

/** Hands a task, with its branch and worktree, to another lane, whether or not its lease has ended. */
export function decideReclaim(turn: Turn, id: string, lane: string, reason: string): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  requireNotLanding(turn, task);
  requireNoRedLine(turn.state, lane, id);
  const backlog = backlogOf(turn);
  const objections = objectionsToStart(turn, backlog, task, lane);
  return [
    ...overrule(turn, id, turn.by !== task.owner && forAnother(turn, lane), ...objections),
    ...claiming(backlog, id, lane, reason),
  ];
}

/** A commit renews the lease of the task's holder, whoever typed the command. */
export function decideCommitted({ state }: Turn, id: string): TeamEvent[] {
  const instance = state.tasks.get(id)?.owner;
  return instance ? [{ type: "lease.renewed", instance }] : [];
}
