import type { OpenTasks } from "./state.ts";
import { depId, type Task } from "./task.ts";

/** For each open task that others wait on, the length of the longest chain of open tasks waiting on it. */
export function chainLengths(open: OpenTasks, tasks: readonly Task[]): Map<Task, number> {
  const dependents = new Map<Task, number>();
  const waiting = tasks.filter((task) => task.deps.length > 0);
  for (const task of waiting) {
    for (const dep of task.deps) {
      const target = open[depId(dep)];
      if (target) dependents.set(target, (dependents.get(target) ?? 0) + 1);
    }
  }
  // Walks from the far ends inward, taking a task once all that wait on it are measured.
  const lengths = new Map<Task, number>();
  const measured = waiting.filter((task) => !dependents.has(task));
  for (const task of measured) {
    const length = (lengths.get(task) ?? 0) + 1;
    for (const dep of task.deps) {
      const target = open[depId(dep)];
      if (!target) continue;
      if (length > (lengths.get(target) ?? 0)) lengths.set(target, length);
      const left = (dependents.get(target) ?? 0) - 1;
      dependents.set(target, left);
      if (left === 0) measured.push(target);
    }
  }
  return lengths;
}

/** The longest chain of open tasks, first to last. */
export function criticalPath(open: OpenTasks): string[] {
  const tasks = Object.values(open);
  const lengths = chainLengths(open, tasks);
  const byLength: Task[][] = [];
  for (const task of tasks) {
    const length = lengths.get(task) ?? 0;
    byLength[length] ??= [];
    byLength[length].push(task);
  }
  const path: string[] = [];
  for (const level of byLength.reverse()) {
    const before = path.at(-1);
    const next = level.find((task) => before === undefined || task.deps.some((dep) => depId(dep) === before));
    if (next) path.push(next.id);
  }
  return path;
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
