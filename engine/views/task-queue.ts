import { roleFolder } from "../project/paths.ts";
import type { TeamEvent } from "../team/events.ts";
import type { Role } from "../team/roster/roles.ts";
import { replayTask } from "../team/tasks/lookup.ts";
import type { Task } from "../team/tasks/task.ts";
import { type Change, listPage, MOST_PATCHES, patchList } from "./list.ts";
import { inline, quote } from "./markdown.ts";
import type { Scene, View } from "./view.ts";

export function taskEntry(task: Task, body: string | undefined): string {
  let text = `\n- ${task.id} [${task.status}] [${task.priority}] ${inline(task.title)}`;
  if (task.owner) text += `\n  - Owner: ${task.owner}`;
  if (task.deps.length > 0) text += `\n  - Deps: ${task.deps.join(", ")}`;
  if (task.reason) text += `\n  - Reason: ${inline(task.reason, 300)}`;
  return body ? `${text}\n${quote(body, "  ")}` : text;
}

function taskOf(event: TeamEvent): string | undefined {
  return /^(task\.|landing\.waiting)/.test(event.type) && "task" in event ? event.task : undefined;
}

function changesRole(event: TeamEvent): boolean {
  return event.type === "task.changed" && event.changes.role !== undefined;
}

function roleIn(event: TeamEvent, { state }: Scene): Role | undefined {
  const id = taskOf(event);
  if (id === undefined) return undefined;
  return event.type === "task.added" || event.type === "task.closed" ? event.role : replayTask(state, id)?.role;
}

export function isQueued(task: Task, works: readonly Role[]): boolean {
  return works.includes(task.role) && task.status !== "done" && task.status !== "dropped";
}

export function taskQueueView(role: Role, works: readonly Role[]): View {
  const title = `Task queue: ${role}`;
  return {
    path: `${roleFolder(role)}/TaskQueue.md`,
    touchedBy: (event, scene) =>
      event.type.startsWith("instance.") ||
      changesRole(event) ||
      (works as readonly unknown[]).includes(roleIn(event, scene)),
    render: ({ state, seq }) => {
      const entries = Object.values(state.tasks)
        .filter((task) => isQueued(task, works))
        .map((task) => taskEntry(task, task.hasBody ? replayTask(state, task.id)?.body : undefined));
      return listPage(title, seq, entries);
    },
    patch: (before, events, { state, seq }) => {
      const ids = new Set(events.flatMap((event) => taskOf(event) ?? []));
      if (ids.size > MOST_PATCHES || events.some((event) => changesRole(event) || event.type.startsWith("instance.")))
        return undefined;
      const changes = [...ids].map((id): Change => {
        const task = replayTask(state, id);
        return [id, task && isQueued(task, works) ? taskEntry(task, task.body) : ""];
      });
      return patchList(before, title, seq, changes);
    },
    listing: async () => (await import("./edits/tasks.ts")).taskListing(role, works),
  };
}
