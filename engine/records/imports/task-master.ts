import * as z from "zod/mini";
import { cannotAnswer } from "../../failure.ts";
import { listLimit } from "../../limits.ts";
import { readInput } from "../../system/files/read.ts";
import { parseJson } from "../../system/input.ts";
import type { FoundRecord, Intake } from "./intake.ts";
import { type Fields, isFields, listOf, namesOf, pointsIn, section, standingOf, textOf } from "./values.ts";

/** The tag that Task Master gives a file that has none. */
const MAIN_TAG = "master";

const SHAPE = 'A Task Master file is {"tasks": [...]}, or one such object under each tag.';

function keyOf(tag: string, id: string): string {
  return tag === MAIN_TAG || id === "" ? id : `${tag}/${id}`;
}

function found(task: Fields, key: string, where: string, deps: string[]): FoundRecord {
  return {
    key,
    source: key,
    where,
    title: textOf(task.title),
    parts: [textOf(task.description), section("Details", textOf(task.details))],
    facts: {},
    accept: [task.acceptanceCriteria, task.testStrategy].flatMap(listOf).flatMap((each) => pointsIn(textOf(each))),
    deps,
    status: textOf(task.status),
    priority: textOf(task.priority),
  };
}

/** A task depends on its subtasks, and they inherit its other dependencies. */
function readTask(task: Fields, tag: string, where: string, intake: Intake): void {
  const id = textOf(task.id);
  const inherited = namesOf(task.dependencies).map((dep) => keyOf(tag, dep));
  const dotted = (own: string): string => (own === "" || own.includes(".") ? own : `${id}.${own}`);
  const subtasks = listOf(task.subtasks).map((each, at) => {
    const fields = isFields(each) ? each : { id: at + 1, title: each };
    return { fields, id: id && dotted(textOf(fields.id)) };
  });
  const siblings = new Set(subtasks.map((each) => each.id).filter((each) => each !== ""));
  const own = [...siblings].map((each) => keyOf(tag, each));
  const parent = found(task, keyOf(tag, id), where, [...inherited, ...own]);
  intake.take(parent);

  // Every subtask gets a copy of these, so they are cut to the most dependencies that a task may have.
  const fromOutside = [...new Set(namesOf(task.dependencies))]
    .filter((dep) => !siblings.has(dep))
    .slice(0, listLimit().most)
    .map((dep) => keyOf(tag, dep));
  const parentIsOpen = (standingOf(parent.status) ?? "open") === "open";
  for (const [at, { fields, id: subId }] of subtasks.entries()) {
    const deps = namesOf(fields.dependencies)
      .map((dep) => (siblings.has(dotted(dep)) && dotted(dep) !== subId ? dotted(dep) : dep))
      .filter((dep) => dep !== id)
      .map((dep) => keyOf(tag, dep));
    const subtask = found(fields, keyOf(tag, subId), `${where}, subtask ${at + 1}`, [...deps, ...fromOutside]);
    subtask.facts.Parent = parent.source;
    subtask.priority ||= parent.priority;
    // Task Master never offers the subtasks of a task that is closed or set aside.
    if (!parentIsOpen && (standingOf(subtask.status) ?? "open") === "open") subtask.status = parent.status;
    intake.take(subtask);
  }
}

export function readTaskMaster(file: string, intake: Intake): void {
  const document = parseJson(readInput(file), z.unknown(), file, SHAPE);
  const top = isFields(document) ? document : {};
  const tags = Object.entries(Array.isArray(top.tasks) ? { ...top, [MAIN_TAG]: top } : top).flatMap(([tag, value]) =>
    isFields(value) && Array.isArray(value.tasks) ? { tag, tasks: value.tasks as unknown[] } : [],
  );
  if (tags.length === 0) throw cannotAnswer("not-a-backlog", `${file} holds no list of tasks.`, SHAPE);
  for (const [tag, value] of Object.entries(top)) {
    if (isFields(value) && "tasks" in value && !Array.isArray(value.tasks))
      intake.skip(`tag ${tag}`, "its tasks are not a list");
  }
  const records = tags.flatMap(({ tag, tasks }) =>
    tasks.map((task, at) => ({ task, tag, where: `entry ${at + 1} of ${tag}` })),
  );
  intake.each(records, ({ task, tag, where }) => {
    if (isFields(task)) readTask(task, tag, where, intake);
    else intake.skip(where, "it is not a JSON object");
  });
}
