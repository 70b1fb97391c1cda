import type { OpenTasks, TaskGraph } from "./open.ts";
import { depId, type Task } from "./task.ts";

/** By place: the length of the longest chain of open tasks that wait on the task there. */
export function chainLengths({ starts, targets, firm: { length } }: TaskGraph): Int32Array {
  const lengths = new Int32Array(length);
  const dependents = new Int32Array(length);
  for (let at = 0; at < targets.length; at++) (dependents[targets[at] as number] as number)++;
  // Walks from the far ends inward, taking a task once all that wait on it are measured.
  const measured: number[] = [];
  for (let place = 0; place < length; place++) if (dependents[place] === 0) measured.push(place);
  for (let place = measured.pop(); place !== undefined; place = measured.pop()) {
    const chain = (lengths[place] as number) + 1;
    for (let at = starts[place] as number; at < (starts[place + 1] as number); at++) {
      const target = targets[at] as number;
      if (chain > (lengths[target] as number)) lengths[target] = chain;
      if (--(dependents[target] as number) === 0) measured.push(target);
    }
  }
  return lengths;
}

function waitsAt({ starts, targets }: TaskGraph, place: number): Int32Array {
  return targets.subarray(starts[place], starts[place + 1]);
}

/** The open tasks that wait for this open one. */
export function dependentsOf(open: OpenTasks, task: Task): Task[] {
  const [links, target] = [open.links(), open.placeOf(task)];
  return open.tasksAt(open.places(() => true).filter((place) => waitsAt(links, place).includes(target)));
}

/** The longest chain of open tasks, first to last. */
export function criticalPath(open: OpenTasks): string[] {
  const links = open.links();
  const lengths = chainLengths(links);
  const byLength: number[][] = [];
  for (const place of open.places(() => true)) {
    const length = lengths[place] as number;
    byLength[length] ??= [];
    byLength[length].push(place);
  }
  const path: number[] = [];
  for (const level of byLength.reverse()) {
    const before = path.at(-1);
    const next = level.find((place) => before === undefined || waitsAt(links, place).includes(before));
    if (next !== undefined) path.push(next);
  }
  return open.tasksAt(path).map(({ id }) => id);
}

/** A cycle that can be reached from any of `starts`, as the ids on it with the first repeated. */
export function findCycle(starts: Iterable<string>, depsOf: (id: string) => readonly string[]): string[] | undefined {
  const cleared = new Set<string>();
  for (const start of starts) {
    const trail = [{ id: start, left: [...depsOf(start)] }];
    const onTrail = new Set([start]);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const dep = top.left.pop();
      if (dep === undefined) {
        cleared.add(top.id);
        onTrail.delete(top.id);
        trail.pop();
        continue;
      }
      const id = depId(dep);
      if (onTrail.has(id))
        return [...trail.slice(trail.findIndex((step) => step.id === id)).map((step) => step.id), id];
      if (cleared.has(id)) continue;
      trail.push({ id, left: [...depsOf(id)] });
      onTrail.add(id);
    }
  }
  return undefined;
}
