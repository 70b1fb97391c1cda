import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { readText } from "../../system/files/read.ts";
import { parseJson } from "../../system/input.ts";
import { HOSTS } from "../../team/models/state.ts";

export const RECEIPT = "Receipt.json";

const entry = z.object({
  file: z.string(),
  keys: z.array(z.string()).check(z.minLength(1)),
  value: z.unknown(),
  item: z.optional(z.boolean()),
  mark: z.optional(z.string()),
  /** How many of its keys the user's file had before, or -1 where there was no file. */
  found: z.int(),
});

/** Paths are from the skill's folder, so that a project can move. */
const schema = z.object({
  /** The package that the files came from. */
  source: z.string(),
  /** Set where the source is a clone that `refresh --mirror` keeps. */
  mirror: z.optional(z.object({ repo: z.string(), branch: z.optional(z.string()) })),
  user: z.boolean(),
  /** The hosts that share this copy of the skill. */
  hosts: z.array(z.enum(HOSTS)),
  /** The SHA-256 of each file as it was written. */
  files: z.record(z.string(), z.string()),
  entries: z.array(entry),
});

export type Receipt = z.infer<typeof schema>;
export type PlacedSetting = z.infer<typeof entry>;

export function readReceipt(skill: string): Receipt | undefined {
  const path = join(skill, RECEIPT);
  const text = readText(path);
  const hint = `Delete ${skill} and the teamwork entries in the host's settings, then install again.`;
  return text === undefined ? undefined : parseJson(text, schema, path, hint);
}

/** The settings files that were not there before these entries. */
export function filesMade(skill: string, entries: readonly PlacedSetting[]): string[] {
  return [...new Set(entries.flatMap(({ file, found }) => (found < 0 ? resolve(skill, file) : [])))];
}
