import { roleFolder } from "../project/paths.ts";
import type { TeamEvent } from "../team/events.ts";
import type { Role } from "../team/roster/roles.ts";
import { replayTask } from "../team/tasks/lookup.ts";
import type { Task } from "../team/tasks/task.ts";
import { inline, page, quote } from "./markdown.ts";
import type { Scene, View } from "./view.ts";

const MOST_PATCHES = 16;
const ENTRY = "\n- T-";

function heading(role: Role, seq: number): string {
  return page(`Task queue: ${role}`, `<!-- record ${seq} -->`);
}

/** Each entry starts with its newline, so that one can be cut out or put in without touching its neighbours. */
function entry(task: Task, body: string | undefined): string {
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

export function taskQueueView(role: Role, works: readonly Role[]): View {
  const listed = (task: Task): boolean =>
    works.includes(task.role) && task.status !== "done" && task.status !== "dropped";
  return {
    path: `${roleFolder(role)}/TaskQueue.md`,
    touchedBy: (event, scene) =>
      event.type.startsWith("instance.") ||
      changesRole(event) ||
      (works as readonly unknown[]).includes(roleIn(event, scene)),
    render: ({ state, seq }) => {
      const entries = Object.values(state.tasks)
        .filter(listed)
        .map((task) => entry(task, task.hasBody ? replayTask(state, task.id)?.body : undefined));
      return `${heading(role, seq)}${entries.join("")}\n`;
    },
    patch: (before, events, { state, seq }) => {
      const ids = new Set(events.flatMap((event) => taskOf(event) ?? []));
      if (ids.size > MOST_PATCHES || events.some((event) => changesRole(event) || event.type.startsWith("instance.")))
        return undefined;
      const first = before.indexOf(ENTRY);
      let entries = before.subarray(first < 0 ? -1 : first, -1);
      for (const id of ids) {
        const task = replayTask(state, id);
        // A task that is not there yet is new, and so belongs last.
        const found = entries.indexOf(`\n- ${id} `);
        const start = found < 0 ? entries.length : found;
        const next = entries.indexOf(ENTRY, start + 1);
        const fresh = Buffer.from(task && listed(task) ? entry(task, task.body) : "");
        entries = Buffer.concat([
          entries.subarray(0, start),
          fresh,
          entries.subarray(next < 0 ? entries.length : next),
        ]);
      }
      return Buffer.concat([Buffer.from(heading(role, seq)), entries, Buffer.from("\n")]);
    },
  };
}
