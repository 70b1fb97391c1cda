import type { TeamEvent } from "../events.ts";
import type { ReasonCode } from "../loop/reason.ts";
import { coverOf } from "../roster/names.ts";
import { ROLE_NAMES, type Role } from "../roster/roles.ts";
import type { Turn } from "../turn.ts";
import { dropLostDepsCommand, landsAfter, stackedOn, type TasksById, unmetDep } from "./deps.ts";
import { chainLengths } from "./graph.ts";
import type { OpenTasks, OutlineTest, TaskOutline } from "./open.ts";
import { pathsOverlap } from "./overlap.ts";
import { depId, depUntil, isAssigned, isBeingWorked, isInProgress, PRIORITIES, type Task } from "./task.ts";

export function leaseEnd({ state, settings }: Turn, holder: string, since: string): number {
  // A retired holder's lease is over, whatever the clock says.
  if (state.roster.retired.includes(holder)) return 0;
  const renewed = Math.max(Date.parse(since), Date.parse(state.activity[holder] ?? since));
  return renewed + settings.SlotTtlMinutes * 60_000;
}

/** The open tasks as a scheduler sees them: with dead leases already freed. */
export interface Backlog {
  /** As they are recorded. */
  open: OpenTasks;
  byId: TasksById;
  /** By place, the tasks that freeing a lease has changed. */
  redone: Map<number, Task>;
  /** The tasks that have an owner and are neither blocked nor parked. */
  held: Task[];
  /** The events that free those leases. They must be recorded with any decision made from this backlog. */
  freed: TeamEvent[];
  /** The staffed role that works each queue. */
  worker: Record<Role, Role>;
}

export function backlogOf(turn: Turn): Backlog {
  const { state, now } = turn;
  const open = state.tasks;
  const freed: TeamEvent[] = [];
  const held: Task[] = [];
  const redone = new Map<number, Task>();
  const reason = "its lease ended";
  for (const task of open.filter((each) => each.owner !== undefined && each.status !== "blocked")) {
    const { id, owner = "", since = "", claim } = task;
    const place = open.placeOf(task);
    if (claim && leaseEnd(turn, claim.by, claim.since) <= now) {
      freed.push({ type: "review.released", task: id, reviewer: claim.by, reason });
      redone.set(place, { ...task, claim: undefined });
    }
    if ((isBeingWorked(task) || isAssigned(task)) && leaseEnd(turn, owner, since) <= now) {
      freed.push({ type: "task.released", task: id, lane: owner, reason });
      redone.set(place, { ...task, status: "todo", owner: undefined, returned: task.setback !== undefined });
    } else held.push(redone.get(place) ?? task);
  }
  const worker = Object.fromEntries(ROLE_NAMES.map((role) => [role, coverOf(state.roster, role)])) as Backlog["worker"];
  const get = (id: string): Task | undefined => {
    const task = open.get(id);
    return task && (redone.get(open.placeOf(task)) ?? task);
  };
  const byId = redone.size === 0 ? open : { get };
  const active = held.filter((task) => !task.approval || !isParked(byId, task));
  return { open, byId, redone, held: active, freed, worker };
}

/** The places of the tasks that pass the test, in the order that they were added. */
function placesIn({ open, redone }: Backlog, test: OutlineTest): number[] {
  if (redone.size === 0) return open.places(test);
  return open.places(() => true).filter((place) => test(redone.get(place) ?? open.outlineAt(place)));
}

function taskAt({ open, redone }: Backlog, place: number): Task {
  return redone.get(place) ?? open.at(place);
}

export function countIn(backlog: Backlog, test: OutlineTest): number {
  return placesIn(backlog, test).length;
}

/** In the order that they were added. */
export function tasksIn(backlog: Backlog, test: OutlineTest = () => true, most?: number): Task[] {
  const places = placesIn(backlog, test).slice(0, most);
  return backlog.open.tasksAt(places).map((task, at) => backlog.redone.get(places[at] as number) ?? task);
}

export function isFree({ status, owner }: TaskOutline): boolean {
  return status === "todo" && owner === undefined;
}

/**
 * Approved, but to land after a task that nobody is working on. It takes no room in its lane and no paths meanwhile,
 * or it could keep the very task that it waits for from starting.
 */
function isParked(byId: TasksById, task: Task): boolean {
  const chain = new Set([task]);
  for (const each of chain) {
    if (!isInProgress(each)) return true;
    for (const open of each.approval ? landsAfter(each).flatMap((id) => byId.get(id) ?? []) : []) chain.add(open);
  }
  return false;
}

/** Of these places, those whose dependencies are met, best first: returned work, priority, the longest chain waiting. */
function rank(backlog: Backlog, candidates: readonly number[]): number[] {
  if (candidates.length === 0) return [];
  const { open, byId, redone } = backlog;
  const links = open.links();
  const chains = chainLengths(links);
  // There are few distinct scores, so grouping is far quicker than sorting, and keeps ties in the order added.
  const groups = new Map<number, number[]>();
  for (const place of candidates) {
    if (links.firm[place]) continue;
    const { returned, priority, lostDeps } = redone.get(place) ?? open.outlineAt(place);
    const mayBeUnmet = lostDeps || links.starts[place] !== links.starts[place + 1];
    if (mayBeUnmet && unmetDep(byId, taskAt(backlog, place)) !== undefined) continue;
    const score = ((returned ? 0 : 4) + PRIORITIES.indexOf(priority)) * chains.length - (chains[place] as number);
    const group = groups.get(score);
    if (group) group.push(place);
    else groups.set(score, [place]);
  }
  return [...groups].sort(([a], [b]) => a - b).flatMap(([, group]) => group);
}

/** The best task that passes both tests and whose dependencies are met. */
export function bestReady(backlog: Backlog, test: OutlineTest, mayStart: (task: Task) => boolean): Task | undefined {
  const place = rank(backlog, placesIn(backlog, test)).find((each) => mayStart(taskAt(backlog, each)));
  return place === undefined ? undefined : taskAt(backlog, place);
}

/** One role's ready tasks, best first. */
export interface ReadyQueue {
  size(): number;
  /** Where its next task stands among those of all roles; infinite when it is empty. */
  nextRank(): number;
  take(): Task;
}

/** For each staffed role, the tasks that nobody holds and whose dependencies are met, less those left out. */
export function readyQueues(backlog: Backlog, roles: readonly Role[], leftOut: readonly Task[]): Map<Role, ReadyQueue> {
  const { open, worker } = backlog;
  const [free, skipped] = [placesIn(backlog, isFree), leftOut.map((task) => open.placeOf(task))];
  const ready = rank(backlog, skipped.length === 0 ? free : free.filter((place) => !skipped.includes(place)));
  // The best comes last, so that taking one does not touch the rest.
  const ranks = new Map(roles.map((role): [Role, number[]] => [role, []]));
  for (let at = ready.length - 1; at >= 0; at--) ranks.get(worker[open.outlineAt(ready[at] as number).role])?.push(at);
  const queueOf = (own: number[]): ReadyQueue => ({
    size: () => own.length,
    nextRank: () => own.at(-1) ?? Infinity,
    take: () => taskAt(backlog, ready[own.pop() as number] as number),
  });
  return new Map([...ranks].map(([role, own]) => [role, queueOf(own)]));
}

/** The first of `others` that may change the same files. A task may overlap those that it is built on. */
export function collision(byId: TasksById, task: Task, others: readonly Task[]): Task | undefined {
  const { paths } = task;
  if (!paths?.length) return undefined;
  const related = (other: Task): boolean =>
    other.id === task.id || stackedOn(byId, task).some(({ id }) => id === other.id);
  return others.find(
    (other) => other.base === task.base && other.paths && pathsOverlap(paths, other.paths) && !related(other),
  );
}

interface Obstacle {
  code: ReasonCode;
  why: string;
  fix: string;
}

/** What keeps a `todo` task from starting now. */
export function obstacleTo({ byId, held }: Backlog, task: Task): Obstacle | undefined {
  const dep = unmetDep(byId, task);
  if (dep && task.lostDeps?.length) {
    return { code: "dropped-dependency", why: `waits for ${dep}, which was dropped`, fix: dropLostDepsCommand(task) };
  }
  if (dep) {
    const [id, until] = [depId(dep), { done: "be done", review: "be submitted", started: "start" }[depUntil(dep)]];
    return { code: "waits-for-dependency", why: `waits for ${id} to ${until}`, fix: `teamwork task show ${id}` };
  }
  const other = collision(byId, task, held.filter(isInProgress));
  if (!other) return undefined;
  const why = `has paths that overlap those of ${other.id}, which ${other.owner} holds`;
  return { code: "paths-overlap", why, fix: `teamwork task show ${other.id}` };
}
