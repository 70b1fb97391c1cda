import { sha256 } from "../../digest.ts";
import type { Role } from "../../team/roster/roles.ts";
import { decideGive } from "../../team/tasks/add.ts";
import { decideChange } from "../../team/tasks/change.ts";
import type { Changes } from "../../team/tasks/events.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { PRIORITIES, type Priority, STATUSES } from "../../team/tasks/task.ts";
import { oneLine, short } from "../../text.ts";
import { BODY_LEFT_OUT, isQueued, showsBodies, taskEntry } from "../markdown/task-queue.ts";
import type { ListEntry } from "./entries.ts";
import { fieldsBelow } from "./fields.ts";
import { unescaped } from "./lines.ts";
import { asList, asText, asTitle, type EntryFields, type Listing, rejection } from "./listing.ts";

const SHAPE = "Write `- T-0007 [todo] [P2] Title`, or `- [P2] Title` for a new task.";
const LEFT_OUT = new RegExp(`^[^>]{0,20}${BODY_LEFT_OUT}$`, "i");
const REPLACE_BODY = 'Type the whole body in place of that line, or run `teamwork task set <task> --body "<body>"`.';
const TAG = /^\\?\[\s*(?:([a-z\d]+)\s*)?\\?\](?!\()\s*/i;
const BROKEN = new RegExp(
  `^(?:T-\\S*\\d|\\[x\\]|\\[p\\d+\\]|\\[[^\\]]*$|(?:\\S+\\s+)?\\[?(?:p\\d|${STATUSES.join("|")})\\]|\\[[^\\]]*(?:\\]\\s*)?\\[p\\d)`,
  "i",
);

function readHead({ id, head, rest }: ListEntry): EntryFields {
  const fields: EntryFields = {};
  let title = rest;
  for (let tag = TAG.exec(title); tag; tag = TAG.exec(title)) {
    const word = tag[1]?.toLowerCase() ?? "";
    const status = word === "x" ? "done" : STATUSES.find((each) => each === (word || "todo"));
    // The engine escapes a title's own brackets, and writes them after both tags.
    if (status && !fields.status) fields.status = { value: status, line: head };
    else if (/^p\d+$/.test(word) && !fields.priority) fields.priority = { value: word.toUpperCase(), line: head };
    else break;
    title = title.slice(tag[0].length);
  }
  const whole = fields.status && fields.priority;
  if ((!whole && BROKEN.test(title)) || (!id && /^(?:#+\s+)?T-\S*\s+\\?\[/i.test(title)))
    throw rejection("This is not a task as the queue writes them.", SHAPE);
  return { ...fields, title: { value: oneLine(unescaped(title)), line: head } };
}

function asPriority(value: string): Priority {
  const priority = PRIORITIES.find((each) => each === value.toUpperCase());
  if (priority) return priority;
  throw rejection(`"${oneLine(value, 40)}" is not a priority.`, `Use one of ${PRIORITIES.join(", ")}.`);
}

function changeOf(id: string, field: string, value: string): Changes {
  switch (field) {
    case "title":
      return { title: asTitle(value) };
    case "priority":
      return { priority: asPriority(value) };
    case "deps":
      return { deps: asList(value, "dependencies on a task") };
    case "body":
      return { body: value && asText(value, "body") };
    default:
      throw rejection(
        `A task's ${field} cannot be set by editing.`,
        `Run \`teamwork task show ${id}\` for its next step.`,
      );
  }
}

/** Ids in any letter case, with commas or only spaces between them. */
function tidyDeps(typed: string): string {
  return typed
    .replace(/^(?:none|-)$/i, "")
    .replace(/\bt-\d+(?:@\w+)?/gi, (dep) => `T${dep.slice(1).toLowerCase()}`)
    .replace(/(T-\d+(?:@\w+)?)\s+(?=T-\d)/g, "$1,")
    .split(/[,;]/)
    .map((dep) => dep.trim())
    .join(", ");
}

export function taskListing(role: Role, works: readonly Role[]): Listing {
  const listing: Listing = {
    prefix: "T",
    names: {
      ...Object.fromEntries(["deps", "dep", "depends", "depends on", "dependencies"].map((name) => [name, "deps"])),
      ...Object.fromEntries(["priority", "body", "status", "owner", "reason"].map((name) => [name, name])),
    },
    shapes: {
      deps: /^(?:(?:t-\d+(?:@\w+)?|none|[\s,;-])*)$/i,
      priority: /^p\d$/i,
      status: new RegExp(`^(?:${STATUSES.join("|")})$`, "i"),
      owner: /^[a-z-]+(?:-\d+)?$/i,
    },
    written(state, id, upTo) {
      const task = replayTask(state, id, upTo);
      return task && { text: taskEntry(task, task.body), listed: isQueued(task, works) };
    },
    read(entry, written) {
      const below = entry.below.filter(({ text }) => !LEFT_OUT.test(text));
      const fields = {
        ...readHead(entry),
        ...fieldsBelow({ ...entry, below }, listing, ["deps", "owner", "reason"], written),
      };
      if (below.length < entry.below.length) {
        if (fields.body?.value) throw rejection("Its body is left out here, so it cannot be added to.", REPLACE_BODY);
        fields.body = undefined;
      }
      const { deps, priority, owner, status }: EntryFields = fields;
      if (deps) deps.value = tidyDeps(deps.value);
      if (priority) priority.value = priority.value.toUpperCase();
      for (const field of [owner, status]) if (field) field.value = field.value.toLowerCase();
      return fields;
    },
    add({ id }, { title, status, priority, deps, body, owner, reason }, stamp) {
      // Someone who copies a whole line and counts on from the last id means a new task. The engine gives the id.
      if (id && !(status && priority)) throw rejection(`There is no task ${id}.`, SHAPE);
      if ((status && status.value !== "todo") || owner?.value || reason?.value)
        throw rejection("A new task starts as todo, with no owner or reason.", SHAPE);
      const draft = {
        role,
        title: asTitle(title?.value ?? ""),
        priority: priority && asPriority(priority.value),
        deps: asList(deps?.value ?? "", "dependencies on a task"),
        body: body?.value ? asText(body.value, "body") : undefined,
      };
      // An editor that saves the same copy again must not add the task again.
      const key = `typed:${stamp}:${short(sha256(JSON.stringify(draft)))}`;
      return (turn) => {
        const { events } = decideGive(turn, [{ ...draft, key }]);
        const twin = turn.state.tasks.all().find((task) => task.title === draft.title && task.role === role);
        if (events.length === 0 || !twin) return events;
        throw rejection(`${twin.id} has this title already.`, "Open the file again and edit that task.");
      };
    },
    change: (id, field, value) => (turn) => {
      if (field === "body" && value === "" && !showsBodies(turn.state, works))
        throw rejection(`The body of ${id} is not shown here, so it was kept.`, REPLACE_BODY);
      return decideChange(turn, id, changeOf(id, field, value));
    },
    removal: (id) => `teamwork task set ${id} --status dropped --reason "<why>"`,
  };
  return listing;
}
