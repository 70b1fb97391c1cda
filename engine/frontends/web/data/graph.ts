import type { TeamState } from "../../../team/state.ts";
import { unmetDep } from "../../../team/tasks/deps.ts";
import { criticalPath } from "../../../team/tasks/graph.ts";
import { findTask, replayTask } from "../../../team/tasks/lookup.ts";
import { depId, depUntil, type Task } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { closings } from "./history.ts";
import { layOutToFit } from "./layout.ts";
import { PAGE_ROWS, type Query } from "./paging.ts";

const MOST_NODES = 500;
const MOST_LINKS = 1500;
const RECENTLY_CLOSED = 20;

/** From these on, as far as `next` leads or there is room. */
function gather(shown: Set<string>, starts: readonly string[], next: (id: string) => readonly string[]): void {
  const reached = new Set(starts);
  for (const id of reached) {
    if (shown.size === MOST_NODES) return;
    shown.add(id);
    for (const other of next(id).slice(0, MOST_NODES)) reached.add(other);
  }
}

/** Each dependency that keeps it from starting, and the tasks that those wait for in turn, nearest first. */
function holdUps(state: TeamState, task: Task, find: (id: string) => Task | undefined) {
  const reached = new Map<string, Task>([[task.id, task]]);
  for (const each of reached.values()) {
    if (reached.size > PAGE_ROWS || !state.tasks.get(each.id)) continue;
    const isUnmet = (dep: string) =>
      each.lostDeps?.includes(depId(dep)) || unmetDep(state.tasks, { ...each, deps: [dep], lostDeps: [] });
    for (const found of each.deps.filter(isUnmet).flatMap((dep) => find(depId(dep)) ?? []))
      reached.set(found.id, found);
  }
  return [...reached.values()].slice(1, PAGE_ROWS + 1);
}

/** Tasks that wait or are waited for, from the critical path outward; or one task, all that it waits for, and all that waits for it. */
export async function graph(live: LiveTeam, { task: typed }: Query) {
  const { state } = live.session;
  const focus = typed ? findTask(state, typed.trim().toUpperCase()) : undefined;
  const closed = closings(live)
    .slice(focus ? 0 : -RECENTLY_CLOSED)
    .map(({ event }): Task => ({ ...event, id: event.task }));
  const tasks = new Map([...state.tasks.all(), ...closed].map((task) => [task.id, task]));
  const find = (id: string) => tasks.get(id) ?? replayTask(state, id);
  const dependents = new Map<string, string[]>();
  // A task that closed long ago is drawn where it was dropped, and so still holds others up.
  const depsOf = (id: string): string[] => {
    const { deps = [], lostDeps = [] } = tasks.get(id) ?? {};
    return deps.map(depId).filter((dep) => tasks.has(dep) || lostDeps.includes(dep));
  };
  for (const id of tasks.keys())
    for (const dep of depsOf(id)) dependents.get(dep)?.push(id) ?? dependents.set(dep, [id]);
  const linked = new Set([...dependents].flat(2));
  const longest = criticalPath(state.tasks);
  const path = longest.length > 1 ? longest : [];

  const shown = new Set<string>();
  const waitingFor = (id: string): string[] => dependents.get(id) ?? [];
  if (focus) for (const next of [depsOf, waitingFor]) gather(shown, [focus.id], next);
  const stranded = focus
    ? []
    : [...tasks.values()].flatMap(({ id, lostDeps }) => (lostDeps?.length ? [[...lostDeps, id]] : []));
  for (const starts of stranded) gather(shown, starts, () => []);
  for (const starts of focus ? [] : [path, ...[...linked].map((id) => [id])])
    if (starts === path || !shown.has(starts[0] ?? ""))
      gather(shown, starts, (id) => [...depsOf(id), ...waitingFor(id)]);

  const before = new Map(path.map((id, at) => [id, path[at - 1]]));
  const nodes = [...shown].flatMap((id) => find(id) ?? []);
  const links = nodes
    .flatMap(({ id: to, deps }) =>
      deps
        .filter((dep) => shown.has(depId(dep)))
        .map((dep) => {
          const [from, until] = [depId(dep), depUntil(dep)];
          return {
            from,
            to,
            label: until === "done" ? undefined : `@${until}`,
            dashed: until !== "done" || undefined,
            strong: before.get(to) === from,
          };
        }),
    )
    .sort((a, b) => Number(b.strong) - Number(a.strong))
    .slice(0, MOST_LINKS);
  const row = ({ id, title, status }: Task) => ({ id, title: oneLine(title, 120), status });
  return {
    nodes: nodes.map((task) => ({ ...row(task), strong: before.has(task.id) })),
    links,
    layout: await layOutToFit(
      nodes.map(({ id }) => id),
      links,
      { width: 180, height: 56, direction: "LR" },
    ),
    path: path.slice(0, 12),
    pathLength: path.length,
    total: linked.size,
    isFull: shown.size === MOST_NODES,
    focus: focus && {
      ...row(focus),
      reason: focus.reason,
      heldUpBy: holdUps(state, state.tasks.get(focus.id) ?? focus, find).map(row),
    },
  };
}
