import { cannotAnswer, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamState } from "../state.ts";
import { findCycle } from "./graph.ts";
import { replayTask, taskWithKey } from "./lookup.ts";
import type { OpenTasks } from "./open.ts";
import { depId, depUntil, isInProgress, type Task } from "./task.ts";

export type TasksById = Pick<OpenTasks, "get">;

/** Turns ids and keys, each perhaps with `@review` or `@started`, into dependencies on tasks that can finish. */
export function resolveDeps(state: TeamState, typed: readonly string[], newKeys?: Map<string, string>): string[] {
  const deps = new Map<string, string>();
  for (const each of typed) {
    const [, name = "", until = "done"] = /^(.*?)(?:@(done|review|started))?$/s.exec(each) ?? [];
    const id = newKeys?.get(name) ?? existingTask(state, name);
    deps.set(id, until === "done" ? id : `${id}@${until}`);
  }
  return [...deps.values()];
}

function existingTask(state: TeamState, name: string): string {
  const id = /^(?:[a-z][a-z\d-]*[: ])?(T-\d+)$/i.exec(name)?.[1];
  const task = (id && replayTask(state, id)) || replayTask(state, taskWithKey(state, name) ?? "T-0");
  if (!task) {
    const hint = "Give a task id or key, alone or with @review or @started; `teamwork task list` has the ids.";
    throw cannotAnswer("unknown-dependency", `There is no task "${oneLine(name, 80)}" to depend on.`, hint);
  }
  if (task.status === "dropped") {
    throw refusal("dropped-dependency", `${task.id} was dropped, so it will never be done.`, "Leave it out of --deps.");
  }
  return task.id;
}

/** Work on one branch never reaches a task on another by landing. */
export function requireSameBase(state: TeamState, { base }: Pick<Task, "base">, deps: readonly string[]): void {
  const stranger =
    state.briefBranches.length > 0 && deps.map(depId).find((id) => (state.tasks.get(id) ?? { base }).base !== base);
  if (!stranger) return;
  const hint = "Leave it out of --deps, or add this task to the same brief with --brief.";
  throw refusal("other-branch", `${stranger} lands on another branch, so this task cannot build on it.`, hint);
}

export function requireNoCycle(starts: Iterable<string>, depsOf: (id: string) => readonly string[]): void {
  const cycle = findCycle(starts, depsOf);
  if (cycle) {
    const message = `These tasks would wait for each other: ${oneLine(cycle.join(" -> "), 300)}.`;
    throw refusal("dependency-cycle", message, "Leave out one of those dependencies.");
  }
}

/** The first dependency that keeps the task from starting. */
export function unmetDep(open: TasksById, task: Task): string | undefined {
  if (task.deps.length === 0) return undefined;
  if (task.lostDeps?.length) return task.lostDeps[0];
  return task.deps.find((dep) => {
    const target = open.get(depId(dep));
    if (!target) return false;
    const until = depUntil(dep);
    return until === "done" || (until === "review" ? target.status !== "review" : !isInProgress(target));
  });
}

/** The open tasks that this one is built on, and so must land after. */
export function stackedOn(open: TasksById, task: Task): Task[] {
  return task.deps.filter((dep) => depUntil(dep) === "review").flatMap((dep) => open.get(depId(dep)) ?? []);
}

/** The ids of the tasks that must land before this one. */
export function landsAfter({ deps }: Task): string[] {
  return deps.filter((dep) => depUntil(dep) !== "started").map(depId);
}

export function dropLostDepsCommand(task: Task): string {
  const kept = task.deps.filter((dep) => !task.lostDeps?.includes(depId(dep)));
  return `teamwork task set ${task.id} --deps ${kept.join(",") || '""'}`;
}
