import { listLimit } from "../../limits.ts";
import { replayTask } from "../tasks/lookup.ts";
import { depId } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { breakCycles, type Waits } from "./cycles.ts";
import { isOpen, type Remark } from "./item.ts";
import type { EntryWithTask } from "./match.ts";
import type { SourceState } from "./state.ts";
import { notClosable } from "./update.ts";

const DEPS = listLimit("dependencies on a task");

interface ImportedDeps {
  /** What the task waits for after the import, the team's own dependencies included. */
  deps: string[];
  /** Those of the source's dependencies that are taken in. Any that had to be left out is tried again next time. */
  seen: string[];
}

/** Applies the dependencies that the source added and removed, less any that could never be met. */
export function linkDeps(
  turn: Turn,
  placed: readonly EntryWithTask[],
  gone: readonly SourceState[],
  warnings: Remark[],
): Map<string, ImportedDeps> {
  const { state } = turn;
  const byTask = new Map(placed.map((entry) => [entry.task, entry]));
  const taskOf = new Map(gone.map(({ ref, task }) => [ref, task]));
  for (const { item, task } of placed.toReversed()) taskOf.set(item.key, task);
  const sourceOf = (task: string): string => byTask.get(task)?.item.source ?? task;
  const leaveOut = (task: string, dep: string, why: string): void => {
    warnings.push({ source: sourceOf(task), reason: `its dependency on ${dep} is left out: ${why}` });
  };
  const isDropped = (task: string): boolean => {
    const entry = byTask.get(task);
    if (entry?.item.standing === "dropped" || entry?.item.standing === "deleted") return true;
    return !entry?.isNew && !state.tasks.get(task) && replayTask(state, task)?.status === "dropped";
  };

  const open = new Map<string, Waits>(state.tasks.all().map(({ id, deps }) => [id, { firm: deps, loose: [] }]));
  const closed = new Map<string, Waits>();
  const drafts = placed.flatMap(({ item, task, isNew, before }) => {
    const current = state.tasks.get(task);
    if (current && !isOpen(item.standing) && !notClosable(turn, current)) open.delete(task);
    if (!isNew && !(current && isOpen(item.standing))) return [];
    const wanted = new Set<string>();
    for (const key of item.deps) {
      const target = taskOf.get(key);
      if (target === undefined) leaveOut(task, key, "the backlog has no such task");
      else wanted.add(target);
    }
    const earlier = new Set(isNew ? [] : before?.deps);
    const firm = (current?.deps ?? []).filter((dep) => wanted.has(depId(dep)) || !earlier.has(depId(dep)));
    const present = new Set(firm.map(depId));
    const waits: Waits = { firm, loose: [] };
    const kept: string[] = [];
    for (const target of wanted) {
      if (earlier.has(target) || present.has(target)) kept.push(target);
      else if (isOpen(item.standing) && isDropped(target)) leaveOut(task, sourceOf(target), "that task is dropped");
      else if (firm.length + waits.loose.length < DEPS.most) waits.loose.push(target);
      else leaveOut(task, sourceOf(target), DEPS.over);
    }
    (isOpen(item.standing) ? open : closed).set(task, waits);
    return { task, waits, kept };
  });

  // Open tasks go first, so that a cycle through a closed task is cut there, and not between open ones.
  const cut = breakCycles(open);
  for (const [task, { firm, loose }] of closed.size > 0 ? open : [])
    closed.set(task, { firm: [...firm, ...loose], loose: [] });
  for (const [task, dep] of [...cut, ...breakCycles(closed)]) leaveOut(task, sourceOf(dep), "it would close a cycle");
  return new Map(
    drafts.map(({ task, waits: { firm, loose }, kept }) => [
      task,
      { deps: [...firm, ...loose], seen: [...kept, ...loose].sort() },
    ]),
  );
}
