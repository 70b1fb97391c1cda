import { oneLine } from "../../text.ts";
import type { ListEntry } from "./entries.ts";
import { BULLET, endOf, FENCE, isBullet, type Line, unescaped } from "./lines.ts";
import { type EntryFields, type Listing, rejection } from "./listing.ts";
import { CODE, laidOutAs } from "./reflow.ts";
import { isQuote } from "./wrapping.ts";

const FIELD = /^[*_]{0,2}([a-z]+(?: on)?)(?:[*_]{1,2}\s*:|\s*:[*_]{1,2}(?=\s|$)|\s*:(?:\*\*)?)(?!\/\/)\s*(.*)$/is;

export function fieldIn(line: Line, { names }: Listing): { name?: string; typed: string; value: string } | undefined {
  const [, typed, value = ""] = FIELD.exec(line.text.replace(BULLET, "").trim()) ?? [];
  if (typed === undefined) return undefined;
  return { name: Object.hasOwn(names, typed.toLowerCase()) ? names[typed.toLowerCase()] : undefined, typed, value };
}

/** Some formatters put fences round an indented block of the written body. */
function withoutAddedFences(typed: readonly string[], written: string): string[] {
  const code = new Set(written.split("\n").flatMap((line) => (CODE.test(line) ? line.trim() : [])));
  const fences = typed.flatMap((line, at) => (FENCE.test(line.trimStart()) ? at : []));
  const added = fences.flatMap((start, nth) => {
    const end = nth % 2 === 0 ? fences[nth + 1] : undefined;
    return end && typed.slice(start + 1, end).some((line) => code.has(unescaped(line).trim())) ? [start, end] : [];
  });
  return typed.filter((_, at) => !added.includes(at));
}

/** An entry's `Name: value` lines, and whatever else is below it as `body`. Fields that are absent are empty. */
export function fieldsBelow(
  { head, below }: ListEntry,
  listing: Listing,
  emptyIfAbsent: readonly string[],
  written?: ListEntry,
): EntryFields {
  const fields: EntryFields = {};
  const body: string[] = [];
  let bodyLine: Line | undefined;
  let last: Line | undefined;
  for (const line of below) {
    const field = fieldIn(line, listing);
    if (field?.name && field.name !== "body") {
      if (fields[field.name]) throw rejection(`It has two ${field.typed} lines.`, "Put them on one line.");
      fields[field.name] = { value: oneLine(unescaped(field.value)), line };
    } else if (field && !field.name && isBullet(line)) {
      const known = [...new Set(Object.values(listing.names))].join(", ");
      throw rejection(`Line ${line.number} has the unknown field "${field.typed}".`, `The fields are ${known}.`);
    } else {
      if (last && endOf(last) < line.number - 1 && !(isQuote(last) && isQuote(line))) body.push("");
      [bodyLine, last] = [bodyLine ?? line, line];
      body.push(field?.name ? field.value : line.text.replace(/^\s*(?:>[ \t]?)?/, ""));
    }
  }
  for (const name of emptyIfAbsent) fields[name] ??= { value: "", line: head };
  const was = (written && fieldsBelow(written, listing, []).body?.value) ?? "";
  const value = laidOutAs(was, withoutAddedFences(body, was).map(unescaped).join("\n"));
  return { ...fields, body: { value, line: bodyLine ?? head } };
}
