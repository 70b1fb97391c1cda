import { page } from "./syntax.ts";

/** A view that lists entries, each a bullet that starts with an id. */

export const MOST_PATCHES = 16;
const ENTRY = "\n- ";

/** An entry's new text, which is empty to take it out. One that is not there yet goes last. */
export type EntryChange = [id: string, text: string];

/** Says which record the file shows, so that edits to a stale copy are compared with what that copy held. */
function stamp(seq: number): string {
  return `<!-- record ${seq} -->`;
}

/** Each entry starts with its newline, so that one can be cut out or put in without touching its neighbours. */
export function listPage(title: string, seq: number, entries: readonly string[]): string {
  return `${page(title, stamp(seq))}${entries.join("")}\n`;
}

export function patchList(before: Buffer, seq: number, changes: readonly EntryChange[]): Buffer[] {
  const parts = [before.subarray(before.indexOf(ENTRY), -1)];
  for (const [id, text] of changes) {
    const starts = parts.map((part) => part.indexOf(`${ENTRY}${id} `));
    const at = starts.findIndex((start) => start >= 0);
    const [part, start = 0] = [parts[at], starts[at]];
    if (!part) {
      parts.push(Buffer.from(text));
      continue;
    }
    const next = part.indexOf(ENTRY, start + 1);
    parts.splice(at, 1, part.subarray(0, start), Buffer.from(text), part.subarray(next < 0 ? part.length : next));
  }
  return [Buffer.from(`\n${stamp(seq)}\n`), ...parts, Buffer.from("\n")];
}
