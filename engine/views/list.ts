import { page } from "./markdown.ts";

/** A view that lists entries, each a bullet that starts with an id. */

export const MOST_PATCHES = 16;
const ENTRY = "\n- ";

/** An entry's new text, which is empty to take it out. One that is not there yet goes last. */
export type Change = [id: string, text: string];

/** The record's number says what the entries were when the file was written, however stale a copy becomes. */
function heading(title: string, seq: number): string {
  return page(title, `<!-- record ${seq} -->`);
}

/** Each entry starts with its newline, so that one can be cut out or put in without touching its neighbours. */
export function listPage(title: string, seq: number, entries: readonly string[]): string {
  return `${heading(title, seq)}${entries.join("")}\n`;
}

export function patchList(before: Buffer, title: string, seq: number, changes: readonly Change[]): Buffer {
  let entries = before.subarray(before.indexOf(ENTRY), -1);
  for (const [id, text] of changes) {
    const found = entries.indexOf(`${ENTRY}${id} `);
    const start = found < 0 ? entries.length : found;
    const next = entries.indexOf(ENTRY, start + 1);
    const rest = entries.subarray(next < 0 ? entries.length : next);
    entries = Buffer.concat([entries.subarray(0, start), Buffer.from(text), rest]);
  }
  return Buffer.concat([Buffer.from(heading(title, seq)), entries, Buffer.from("\n")]);
}
