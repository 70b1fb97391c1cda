import { BULLET, isBullet, type Line, unescaped } from "./lines.ts";
import { type EntryFields, type Listing, rejection } from "./listing.ts";

/** A bullet, and the lines that belong to it. */
export interface ListEntry {
  id?: string;
  head: Line;
  /** The head without its bullet and id, and still escaped. */
  rest: string;
  below: Line[];
}

const FIELD = /^(?:\*\*)?([a-z]+(?: on)?)(?:\*\*)?\s*:(?:\*\*)?(?!\/\/)\s*(.*)$/i;

function fieldIn(line: Line, { names }: Listing): { name?: string; typed: string; value: string } | undefined {
  const [, typed, value = ""] = FIELD.exec(line.text.replace(BULLET, "").trim()) ?? [];
  if (typed === undefined) return undefined;
  return { name: Object.hasOwn(names, typed.toLowerCase()) ? names[typed.toLowerCase()] : undefined, typed, value };
}

const indentOf = ({ text }: Line): number => text.replace(/^ ?\t/, "    ").search(/\S/);

/** Sorts a page's lines into entries and prose. Blank lines and the kind of bullet mean nothing. */
export function splitEntries(lines: readonly Line[], listing: Listing): { entries: ListEntry[]; prose: Line[] } {
  const id = new RegExp(`^(?:\\[ ?\\]\\s+)?[*\`]*(${listing.prefix}-\\d+)[*\`]*:?(?:\\s+|$)`, "i");
  const entries: ListEntry[] = [];
  const prose: Line[] = [];
  let open: ListEntry | undefined;
  for (const line of lines) {
    if (line.text === "" && !line.fenced) continue;
    const content = line.text.replace(BULLET, "");
    const numbered = isBullet(line) ? id.exec(content) : null;
    const quoted = open && line.text.startsWith(">") && (open.below.at(-1) ?? open.head).number === line.number - 1;
    const within = open && (quoted || indentOf(line) >= indentOf(open.head) + 2 || fieldIn(line, listing)?.name);
    // An indented id starts an entry only where it is spelt out as one; otherwise it is a list within a body.
    const starts = numbered && (!within || content.includes("["));
    if (open && within && !starts && !line.fenced && (isBullet(line) || quoted || indentOf(line) > 0))
      open.below.push(line);
    else if (isBullet(line)) {
      open = { id: numbered?.[1]?.toUpperCase(), head: line, rest: content.slice(numbered?.[0].length), below: [] };
      entries.push(open);
    } else {
      open = undefined;
      prose.push(line);
    }
  }
  return { entries, prose };
}

/** An entry's `Name: value` lines, and whatever else is below it as `body`. Fields that are absent are empty. */
export function fieldsBelow(
  { head, below }: ListEntry,
  listing: Listing,
  emptyIfAbsent: readonly string[],
): EntryFields {
  const fields: EntryFields = {};
  const body: string[] = [];
  let bodyLine: Line | undefined;
  for (const line of below) {
    const field = fieldIn(line, listing);
    if (field?.name && field.name !== "body") {
      if (fields[field.name]) throw rejection(`It has two ${field.typed} lines.`, "Put them on one line.");
      fields[field.name] = { value: unescaped(field.value), line };
    } else if (field && !field.name && isBullet(line)) {
      const known = [...new Set(Object.values(listing.names))].join(", ");
      throw rejection(`Line ${line.number} has the unknown field "${field.typed}".`, `The fields are ${known}.`);
    } else {
      bodyLine ??= line;
      body.push(unescaped(field?.name ? field.value : line.text.replace(/^\s*(?:> ?)?/, "")));
    }
  }
  for (const name of emptyIfAbsent) fields[name] ??= { value: "", line: head };
  return { ...fields, body: { value: body.join("\n"), line: bodyLine ?? head } };
}
