import { type Failure, refusal } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import { closing, decideChange } from "../tasks/change.ts";
import type { Changes } from "../tasks/events.ts";
import { isInProgress, type Task } from "../tasks/task.ts";
import { lacksRight, type Turn } from "../turn.ts";
import { type BacklogItem, isOpen, TEXTS } from "./item.ts";
import type { EntryWithTask } from "./match.ts";
import type { SourceState } from "./state.ts";

/** Starts the reason of a block that an import made. An import lifts only those, never the team's own. */
const HELD = "Held in its source";

export function holding(task: string, { reason }: BacklogItem): TeamEvent {
  return { type: "task.blocked", task, reason: `${HELD}: ${reason}` };
}

export function closingAsImported(task: Task, { standing, reason }: BacklogItem): TeamEvent {
  return closing(task, { how: "imported", status: standing === "done" ? "done" : "dropped", reason });
}

function changesIn({ item, digest }: EntryWithTask, before: SourceState): Changes {
  const changes: Changes = item.priority === before.priority ? {} : { priority: item.priority };
  if (digest === before.digest) return changes;
  const [now, then] = [digest.split(" "), before.digest.split(" ")];
  for (const [at, field] of TEXTS.entries()) if (now[at] !== then[at]) Object.assign(changes, { [field]: item[field] });
  return changes;
}

function updateClosed(state: TeamState, task: string, changes: Changes): TeamEvent[] {
  if (Object.keys(changes).length === 0) return [];
  const imported = state.past(task).some(({ event }) => event.type === "task.closed" && event.how === "imported");
  if (imported) return [{ type: "task.changed", task, changes }];
  const hint = 'For more work on it, run `teamwork task add <role> "<title>"`.';
  throw refusal("task-closed", `It changed, but the team has closed ${task}.`, hint);
}

export function notClosable(turn: Turn, task: Task): Failure | undefined {
  if (isInProgress(task) || task.branch !== undefined) {
    const hint = `Finish it, or have the CEO run \`teamwork task set ${task.id} --status dropped --reason "<why>"\`.`;
    const message = `It is closed in the source, but work on ${task.id} has begun, so that stays ${task.status}.`;
    return refusal("work-in-progress", message, hint);
  }
  // Otherwise a lane could close its own task by editing the source.
  return lacksRight(turn, "direct", `close ${task.id} by an import`);
}

/** Brings all but a task's dependencies up to what its source changed, and leaves the rest as the team has it. */
export function decideUpdate(turn: Turn, entry: EntryWithTask, before: SourceState): TeamEvent[] {
  const { item, task: id } = entry;
  const task = turn.state.tasks.get(id);
  const changes = item.standing === "deleted" ? {} : changesIn(entry, before);
  if (!task) return updateClosed(turn.state, id, changes);

  const objection = !isOpen(item.standing) && notClosable(turn, task);
  if (objection) throw objection;
  const events = decideChange(turn, id, changes);
  if (!isOpen(item.standing)) return [...events, closingAsImported({ ...task, ...changes }, item)];
  if (item.standing === before.standing) return events;
  if (item.standing === "held") return task.status === "todo" ? [...events, holding(id, item)] : events;
  const heldByImport = task.status === "blocked" && task.reason?.startsWith(HELD);
  return heldByImport ? [...events, { type: "task.released", task: id }] : events;
}
