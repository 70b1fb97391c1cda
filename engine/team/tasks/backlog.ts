import type { TeamEvent } from "../events.ts";
import { coverOf } from "../roster/names.ts";
import { ROLE_NAMES, type Role } from "../roster/roles.ts";
import type { Turn } from "../turn.ts";
import { dropLostDepsCommand, stackedOn, unmetDep } from "./deps.ts";
import { chainLengths } from "./graph.ts";
import { pathsOverlap } from "./overlap.ts";
import { type OpenTasks, openTasks } from "./state.ts";
import { depId, depUntil, isAssigned, isBeingWorked, isInProgress, type Task } from "./task.ts";

export function leaseEnd({ state, settings }: Turn, holder: string, since: string): number {
  // A retired holder's lease is over, whatever the clock says.
  if (state.roster.retired.includes(holder)) return 0;
  const renewed = Math.max(Date.parse(since), Date.parse(state.activity[holder] ?? since));
  return renewed + settings.SlotTtlMinutes * 60_000;
}

/** The open tasks as a scheduler sees them: with dead leases already freed. */
export interface Backlog {
  byId: OpenTasks;
  tasks: Task[];
  /** The tasks that have an owner and are neither blocked nor parked. */
  held: Task[];
  /** What must be recorded for this picture to be true. */
  freed: TeamEvent[];
  /** The staffed role that works each queue. */
  worker: Record<Role, Role>;
}

export function backlogOf(turn: Turn): Backlog {
  const { state, now } = turn;
  const tasks = openTasks(state.tasks);
  const freed: TeamEvent[] = [];
  const held: Task[] = [];
  const redone: OpenTasks = {};
  const reason = "its lease ended";
  for (const task of tasks.filter((each) => each.owner !== undefined && each.status !== "blocked")) {
    const { id, owner = "", since = "", claim } = task;
    if (claim && leaseEnd(turn, claim.by, claim.since) <= now) {
      freed.push({ type: "review.released", task: id, reviewer: claim.by, reason });
      redone[id] = { ...task, claim: undefined };
    }
    if ((isBeingWorked(task) || isAssigned(task)) && leaseEnd(turn, owner, since) <= now) {
      freed.push({ type: "task.released", task: id, lane: owner, reason });
      redone[id] = { ...task, status: "todo", owner: undefined, returned: task.setback !== undefined };
    } else held.push(redone[id] ?? task);
  }
  const worker = Object.fromEntries(ROLE_NAMES.map((role) => [role, coverOf(state.roster, role)])) as Record<
    Role,
    Role
  >;
  const byId = freed.length === 0 ? state.tasks : { ...state.tasks, ...redone };
  const active = held.filter((task) => !task.approval || !isParked(byId, task));
  return { byId, tasks: freed.length === 0 ? tasks : Object.values(byId), held: active, freed, worker };
}

/**
 * Approved, but to land after a task that nobody is working on. It takes no room in its lane and no paths meanwhile,
 * or it could keep the very task that it waits for from starting.
 */
function isParked(byId: OpenTasks, task: Task): boolean {
  const chain = new Set([task]);
  for (const each of chain) {
    if (!isInProgress(each)) return true;
    const before = each.approval ? each.deps.filter((dep) => depUntil(dep) !== "started") : [];
    for (const open of before.flatMap((dep) => byId[depId(dep)] ?? [])) chain.add(open);
  }
  return false;
}

/** Tasks whose dependencies are met, best first: returned work, then priority, then the longest chain waiting. */
export function rank({ byId, tasks }: Backlog, candidates: readonly Task[]): Task[] {
  const ready = candidates.filter((task) => unmetDep(byId, task) === undefined);
  if (ready.length < 2) return ready;
  const chains = chainLengths(byId, tasks);
  // Few tasks differ in rank, so grouping is far quicker than sorting, and keeps equals in the order added.
  const groups = new Map<number, Task[]>();
  for (const task of ready) {
    const score = ((task.returned ? 0 : 4) + Number(task.priority[1])) * tasks.length - (chains.get(task) ?? 0);
    const group = groups.get(score);
    if (group) group.push(task);
    else groups.set(score, [task]);
  }
  const ranked: Task[] = [];
  for (const [, group] of [...groups].sort(([a], [b]) => a - b)) for (const task of group) ranked.push(task);
  return ranked;
}

/** The first of `others` that may change the same files. A task may overlap those that it is built on. */
export function collision(byId: OpenTasks, task: Task, others: readonly Task[]): Task | undefined {
  const { paths } = task;
  if (!paths?.length) return undefined;
  const related = (other: Task): boolean =>
    other.id === task.id || stackedOn(byId, task).some(({ id }) => id === other.id);
  return others.find((other) => other.paths && pathsOverlap(paths, other.paths) && !related(other));
}

export interface Obstacle {
  code: string;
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
    const until = { done: "be done", review: "be submitted", started: "start" }[depUntil(dep)];
    return {
      code: "waits-for-dependency",
      why: `waits for ${depId(dep)} to ${until}`,
      fix: `teamwork task show ${depId(dep)}`,
    };
  }
  const other = collision(byId, task, held.filter(isInProgress));
  return (
    other && {
      code: "paths-overlap",
      why: `has paths that overlap those of ${other.id}, which ${other.owner} holds`,
      fix: `teamwork task show ${other.id}`,
    }
  );
}
