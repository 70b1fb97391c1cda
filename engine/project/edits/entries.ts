import { fieldIn } from "./fields.ts";
import { BULLET, endOf, isBullet, type Line } from "./lines.ts";
import type { Listing } from "./listing.ts";
import { idIn, unwrapped } from "./unwrap.ts";
import { indentOf } from "./wrapping.ts";

/** A bullet, and the lines that belong to it. */
export interface ListEntry {
  id?: string;
  head: Line;
  /** The head without its bullet and id, and still escaped. */
  rest: string;
  below: Line[];
}

/** Sorts a page's lines into entries and prose. The kind of bullet and the width of a line mean nothing. */
export function splitEntries(
  lines: readonly Line[],
  listing: Listing,
  writtenAs: (id: string) => string | undefined = () => undefined,
): { entries: ListEntry[]; prose: Line[] } {
  const entries: ListEntry[] = [];
  const prose: Line[] = [];
  let open: ListEntry | undefined;
  for (const line of unwrapped(lines, listing, writtenAs)) {
    const content = line.text.replace(BULLET, "");
    const numbered = idIn(line, listing);
    const quoted = open && line.text.startsWith(">") && endOf(open.below.at(-1) ?? open.head) === line.number - 1;
    const within = open && (quoted || indentOf(line) >= indentOf(open.head) + 2 || fieldIn(line, listing)?.name);
    // An indented id starts an entry only where it is spelt out as one; otherwise it is a list within a body.
    const starts = numbered && (!within || content.includes("["));
    if (open && within && !starts && !line.fenced && (isBullet(line) || quoted || indentOf(line) > 0))
      open.below.push(line);
    else if (isBullet(line)) {
      open = { id: numbered?.id, head: line, rest: numbered?.rest ?? content, below: [] };
      entries.push(open);
    } else {
      open = undefined;
      prose.push(line);
    }
  }
  return { entries, prose };
}
