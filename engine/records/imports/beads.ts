import { basename } from "node:path";
import { cannotAnswer } from "../../failure.ts";
import { repeatedKeyIn } from "../../system/files/json.ts";
import { readInput } from "../../system/files/read.ts";
import { filledLines } from "../../text.ts";
import type { FoundRecord, Intake } from "./intake.ts";
import { type Fields, isFields, listOf, namesOf, pointsIn, section, textOf } from "./values.ts";

/** A project may define its own types, so every type counts as work except these. */
const NOT_WORK = new Set("event message agent role gate molecule convoy rig merge-request slot".split(" "));

/** A file that has this many lines before its first record is something else, such as a log. */
const MOST_STRANGE_LINES = 1000;

function parseLine(line: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function typeOf(record: Fields): string {
  return textOf(record.issue_type ?? record.type).toLowerCase();
}

function whyNotWork(record: Fields): string | undefined {
  const kind = textOf(record._type) || "issue";
  if (kind !== "issue") return `a record of type ${kind} is not work`;
  if (NOT_WORK.has(typeOf(record))) return `a record of type ${typeOf(record)} is not work`;
  if (record.ephemeral === true) return "an ephemeral record is not work";
  return record.is_template === true ? "a template is not work" : undefined;
}

function found(record: Fields, id: string, where: string): FoundRecord {
  const deps: string[] = [];
  const parents: string[] = [];
  const related: string[] = [];
  for (const each of listOf(record.dependencies)) {
    const edge = isFields(each) ? each : { depends_on_id: each };
    const [target, type] = [textOf(edge.depends_on_id), textOf(edge.type).toLowerCase() || "blocks"];
    if (target === "") continue;
    if (type === "blocks") deps.push(target);
    else if (type === "parent-child") parents.push(target);
    else related.push(`${target} (${type})`);
  }
  const comments = listOf(record.comments).map((each) =>
    isFields(each) ? [textOf(each.author), textOf(each.text)].filter(Boolean).join(": ") : textOf(each),
  );
  const type = typeOf(record);
  return {
    key: id,
    source: id,
    where,
    title: textOf(record.title),
    parts: [
      textOf(record.description),
      section("Design", textOf(record.design)),
      section("Notes", textOf(record.notes)),
      section("Comments", comments.join("\n\n")),
    ],
    facts: {
      Type: type === "task" ? "" : type,
      Labels: namesOf(record.labels).join(", "),
      Parent: parents.join(", "),
      Related: related.join(", "),
      Reference: textOf(record.external_ref),
    },
    accept: listOf(record.acceptance_criteria).flatMap((each) => pointsIn(textOf(each))),
    deps,
    bug: type === "bug" || undefined,
    status: textOf(record.status),
    priority: textOf(record.priority),
    reason: textOf(record.close_reason),
  };
}

export function readBeads(file: string, intake: Intake): void {
  // A merge can leave several versions of one issue. The one updated last wins.
  const latest = new Map<string, { issue: FoundRecord; updated: number }>();
  const text = readInput(file);
  let isBeads = false;
  const read = (line: string, where: string): undefined => {
    const record = parseLine(line);
    if (!record) return intake.skip(where, "it is not a JSON object");
    const id = textOf(record.id);
    const notWork = whyNotWork(record);
    isBeads ||= id !== "" || notWork !== undefined;
    const repeated = repeatedKeyIn(line, "line");
    if (repeated) return intake.skip(where, `it ${repeated}`);
    if (id === "" || notWork) return intake.skip(id || where, notWork ?? "it has no id");
    const version = { issue: found(record, id, where), updated: Date.parse(textOf(record.updated_at)) };
    const other = latest.get(id);
    const [kept, dropped] = other && other.updated > version.updated ? [other, version] : [version, other];
    latest.set(id, kept);
    if (dropped) intake.skip(`${id} (${dropped.issue.where})`, `its id is repeated, and ${kept.issue.where} is later`);
  };
  const { skipped } = intake.reading;
  for (const { line, number, offset } of filledLines(text)) {
    intake.reached(Math.floor((100 * offset) / text.length), 100);
    read(line, `${basename(file)} line ${number}`);
    if (!isBeads && skipped.length === MOST_STRANGE_LINES) break;
  }
  if (!isBeads && skipped.length > 0) {
    const hint = "A beads file has one JSON object on each line, with an id and a title; `bd export` writes one.";
    throw cannotAnswer("not-a-backlog", `${file} does not start with a beads record.`, hint);
  }
  for (const { issue } of latest.values()) intake.take(issue);
}
