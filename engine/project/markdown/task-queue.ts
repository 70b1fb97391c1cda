import type { TeamEvent } from "../../team/events.ts";
import type { Role } from "../../team/roster/roles.ts";
import type { TeamState } from "../../team/state.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { isClosedStatus, type Task } from "../../team/tasks/task.ts";
import { roleFolder } from "../paths.ts";
import { type EntryChange, listPage, MOST_PATCHES, patchList } from "./list.ts";
import { inline, quote } from "./syntax.ts";
import type { View, ViewInput } from "./view.ts";

/** Every write rewrites the queue, and nobody reads this much at once. Past it, the queue shows no body. */
const MOST_BODY_CHARACTERS = 1024 * 1024;

export const BODY_LEFT_OUT = "Body: left out of a queue this long";

/** Without `body`, one that the task has is said to be left out. */
export function taskEntry(task: Task, body: string | undefined): string {
  let text = `\n- ${task.id} [${task.status}] [${task.priority}] ${inline(task.title)}`;
  if (task.owner) text += `\n  - Owner: ${task.owner}`;
  if (task.deps.length > 0) text += `\n  - Deps: ${task.deps.join(", ")}`;
  if (task.reason) text += `\n  - Reason: ${inline(task.reason, 300)}`;
  if (!task.bodyLength) return text;
  return body === undefined ? `${text}\n  - ${BODY_LEFT_OUT}` : `${text}\n${quote(body, "  ")}`;
}

function taskOf(event: TeamEvent): string | undefined {
  return /^(task\.|landing\.waiting)/.test(event.type) && "task" in event ? event.task : undefined;
}

function changesRole(event: TeamEvent): boolean {
  return event.type === "task.changed" && event.changes.role !== undefined;
}

function roleIn(event: TeamEvent, { state }: ViewInput): Role | undefined {
  const id = taskOf(event);
  if (id === undefined) return undefined;
  return event.type === "task.added" || event.type === "task.closed" ? event.role : replayTask(state, id)?.role;
}

export function isQueued(task: Pick<Task, "role" | "status">, works: readonly Role[]): boolean {
  return works.includes(task.role) && !isClosedStatus(task.status);
}

export function showsBodies({ tasks }: TeamState, works: readonly Role[]): boolean {
  return tasks.bodyLength((task) => isQueued(task, works)) <= MOST_BODY_CHARACTERS;
}

/** The most that the event adds to the bodies of a queue, if it bears on them at all. */
function bodyAddedBy(event: TeamEvent): number | undefined {
  if (event.type === "task.closed") return 0;
  return (event.type === "task.added" ? event : event.type === "task.changed" ? event.changes : {}).body?.length;
}

/** Whether the events may have taken the queue across its limit. It spares most writes from loading any task. */
function mayCrossLimit(before: Buffer, showed: boolean, events: readonly TeamEvent[]): boolean {
  const added = events.flatMap((event) => bodyAddedBy(event) ?? []);
  if (!showed) return events.some((event) => event.type !== "task.added" && bodyAddedBy(event) !== undefined);
  return added.length > 0 && added.reduce((sum, length) => sum + length, before.length) > MOST_BODY_CHARACTERS;
}

export function taskQueueView(role: Role, works: readonly Role[]): View {
  return {
    path: `${roleFolder(role)}/TaskQueue.md`,
    basis: works.join(),
    touchedBy: (event, input) => changesRole(event) || (works as readonly unknown[]).includes(roleIn(event, input)),
    render: ({ state, seq }) => {
      const shows = showsBodies(state, works);
      const entries = state.tasks
        .filter((task) => isQueued(task, works))
        .map((task) => taskEntry(task, shows && task.bodyLength ? replayTask(state, task.id)?.body : undefined));
      return listPage(`Task queue: ${role}`, seq, entries);
    },
    patch: (before, news, { state, seq }) => {
      const events = news.map(({ event }) => event);
      const ids = new Set(events.flatMap((event) => taskOf(event) ?? []));
      if (ids.size > MOST_PATCHES || events.some(changesRole)) return undefined;
      const shows = !before.includes(`\n  - ${BODY_LEFT_OUT}`);
      if (mayCrossLimit(before, shows, events) && shows !== showsBodies(state, works)) return undefined;
      const changes = [...ids].map((id): EntryChange => {
        const task = replayTask(state, id);
        return [id, task && isQueued(task, works) ? taskEntry(task, shows ? task.body : undefined) : ""];
      });
      return patchList(before, seq, changes);
    },
    listing: async () => (await import("../edits/tasks.ts")).taskListing(role, works),
  };
}
