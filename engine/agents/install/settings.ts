import { resolve } from "node:path";
import { type Setting, sameValue, standingOf, valueAt } from "./entry.ts";
import { json } from "./json-format.ts";
import type { PlacedSetting } from "./receipt.ts";
import { toml } from "./toml-format.ts";
import { readUserFile } from "./user-file.ts";

export interface FileMerge {
  path: string;
  before?: string;
  /** `undefined` where the file was made for these entries and nothing is left in it. */
  after?: string;
  placed: PlacedSetting[];
  /** Entries that were placed, and that the user has since edited. */
  kept: Setting[];
  /** Entries that were never placed, because a setting of the user's is in the way. */
  skipped: Setting[];
}

function isSame(a: Setting, b: Setting): boolean {
  return a.keys.join("\n") === b.keys.join("\n") && sameValue(a.value, b.value);
}

/** How many of the leading keys the user's file already had, not counting those made for an earlier entry. */
function keysFound(settings: unknown, keys: readonly string[], earlier: readonly PlacedSetting[]): number {
  const missing = keys.findIndex((_, at) => valueAt(settings, keys.slice(0, at + 1)) === undefined);
  const madeForOthers = earlier
    .filter((other) => other.keys.slice(0, other.found + 1).every((key, at) => key === keys[at]))
    .map((other) => other.found);
  return Math.min(missing < 0 ? keys.length : missing, ...madeForOthers);
}

/** Takes the entries that are no longer wanted out of one file, and puts the missing ones in. It writes nothing. */
function mergeFile(path: string, earlier: readonly PlacedSetting[], wanted: readonly Setting[]): FileMerge {
  const format = path.endsWith(".toml") ? toml : json;
  const before = readUserFile(path);
  let text = before ?? format.blank;
  const merge: FileMerge = { path, before, placed: [], kept: [], skipped: [] };
  const standing = (entry: Setting) => standingOf(format.parse(text, path), entry);

  for (const entry of earlier.filter((old) => !wanted.some((each) => isSame(each, old))).reverse()) {
    if (standing(entry) === "absent") continue;
    const edited = standing(entry) === "present" ? format.remove(text, entry, Math.max(0, entry.found)) : undefined;
    if (edited === undefined) merge.kept.push(entry);
    text = edited ?? text;
  }
  for (const entry of wanted) {
    const placed = earlier.find((old) => isSame(entry, old));
    const found =
      before === undefined ? -1 : keysFound(format.parse(text, path), entry.keys, [...earlier, ...merge.placed]);
    const added = standing(entry) === "absent" ? format.add(text, entry) : undefined;
    // Where a file gives a key twice, the edit can go under the one that the host does not read.
    const edited = added && standingOf(format.parse(added, path), entry) === "present" ? added : undefined;
    text = edited ?? text;
    // One that the user had already is theirs, and stays out of the receipt.
    if (placed || edited !== undefined) merge.placed.push(placed ?? { ...entry, found });
    if (standing(entry) !== "present") (placed ? merge.kept : merge.skipped).push(entry);
  }
  const isOurs = before === undefined || earlier.some(({ found }) => found < 0);
  return { ...merge, after: isOurs && text === format.blank ? undefined : text };
}

export function mergeSettings(
  skill: string,
  earlier: readonly PlacedSetting[],
  wanted: readonly Setting[],
): FileMerge[] {
  return [...new Set([...earlier, ...wanted].map(({ file }) => file))].map((file) => {
    const here = (entry: Setting): boolean => entry.file === file;
    return mergeFile(resolve(skill, file), earlier.filter(here), wanted.filter(here));
  });
}
