import * as z from "zod/mini";
import { badInput } from "../../failure.ts";
import { readGiven } from "../../project/given-files.ts";
import type { Session } from "../../project/session.ts";
import { parseJson } from "../../system/input.ts";
import { decideGive, type TaskDraft } from "../../team/tasks/add.ts";
import { filledLines } from "../../text.ts";
import { coerceAll, fieldsOf } from "../core/signature.ts";
import { draftFields, requireSoundVerify } from "./task-fields.ts";

export interface Imported {
  created: number;
  updated: number;
  skipped: { source: string; reason: string }[];
  first?: string;
  last?: string;
}

/** Adds the tasks in a JSON Lines file as one record: all of them, or none. */
export async function addFromFile(session: Session, file: string, defaults: Partial<TaskDraft>): Promise<Imported> {
  const shape = draftFields();
  const fields = fieldsOf(shape);
  const withDefaults = (value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? coerceAll(fields, { ...defaults, ...value })
      : value;
  const schema = z.pipe(z.transform(withDefaults), z.strictObject(shape));
  const hint = "Each line is one JSON object with the fields of `teamwork task add`. Nothing was added.";
  const sources: string[] = [];
  const drafts: TaskDraft[] = [];
  for (const { line, number } of filledLines(readGiven(session.caller, file))) {
    const source = `${file} line ${number}`;
    const { noReview: exempt, ...draft } = parseJson(line, schema, source, hint, "line");
    sources.push(source);
    drafts.push({ ...draft, exempt });
  }
  if (drafts.length === 0) throw badInput(`${file} holds no task.`, hint);

  await requireSoundVerify(session, drafts);
  const { outcomes } = await session.decide((turn) => decideGive(turn, drafts, (at) => sources[at] ?? file));
  const skipped = outcomes.flatMap(({ task, created }, at) =>
    created ? [] : { source: sources[at] ?? file, reason: `its key already names ${task}` },
  );
  const added = outcomes.filter(({ created }) => created);
  return { created: added.length, updated: 0, skipped, first: added[0]?.task, last: added.at(-1)?.task };
}
