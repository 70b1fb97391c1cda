import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../limits.ts";
import type { ViewNote } from "../../team/edits/state.ts";
import type { View, ViewInput } from "../markdown/view.ts";
import { entryEdits } from "./compare.ts";
import { splitEntries } from "./entries.ts";
import { FENCE, type Line, type ParsedPage, paragraphsOf, readPage } from "./lines.ts";
import { asText, type Edit, rejected, rejection } from "./listing.ts";
import { gist, insertedProse, readOnlyEdits } from "./read-only.ts";

const LIKE_ENTRY = /^\s*[-*+]?(?:T-\d+\s*\[|\[(?:todo|p\d| )\])|^[-*+](?:T|MEM)-\d/i;

const DISK_BLOCK_BYTES = 4096;

/** Everything that was done to a view's file since the engine wrote it. */
export async function findEdits(view: View, file: Buffer, input: ViewInput): Promise<Edit[]> {
  const unread = (why: string, hint: string): Edit[] => [
    rejected({ number: 1, text: "" }, rejection(`The file is ${why}, so none of it was read.`, hint)),
  ];
  if (file.length > LIMITS.file.most) return unread(LIMITS.file.over, "Open it again and repeat the edit.");
  if (!isUtf8(file) || file.includes(0)) return unread("not UTF-8 text", "Save it as UTF-8.");
  // Such a file looks just like one whose last entries were shortened or deleted by hand.
  if (file.length % DISK_BLOCK_BYTES === 0)
    return unread(
      "whole disk blocks long, as after a power cut",
      "If you edited it, repeat that and add a blank line.",
    );
  const { state } = input;
  const content = new TextDecoder().decode(file);
  const page = readPage(content);
  const current = readPage(view.render(input)).lines;
  const { lines, removed } = withoutNotes(page, state.viewNotes[view.path] ?? []);
  const removals = removed.map(
    ({ text }): Edit => ({
      line: { number: 1, text },
      decide: () => [{ type: "note.removed", view: view.path, text }],
    }),
  );
  const noting = (prose: readonly Line[]): Edit[] =>
    removals.concat(paragraphsOf(prose).map((each) => noteEdit(view.path, each)));

  const listing = await view.listing?.();
  if (!listing) {
    const inserted = insertedProse(content, lines, current);
    if (inserted) return noting(inserted);
    const { prose, edits } = readOnlyEdits(lines, current);
    return [...edits, ...noting(prose)];
  }
  const typed = splitEntries(lines, listing);
  const own = splitEntries(current, listing);
  const titles = own.prose.map(gist);
  const stamped = page.record !== undefined && page.record <= input.seq;
  const comparison = { state, listing, stamped, seq: stamped ? (page.record as number) : input.seq };
  const prose = typed.prose.filter((line) => !titles.includes(gist(line)));
  const strays = new Set(prose.filter((line) => !line.fenced && LIKE_ENTRY.test(line.text)));
  const failure = rejection("This looks like an entry, and has no bullet.", "Start the line with `- `.");
  return [
    ...entryEdits(comparison, typed.entries, own.entries),
    ...[...strays].map((line) => rejected(line, failure)),
    ...noting(prose.filter((line) => !strays.has(line))),
  ];
}

/** Takes out the notes that are on record. One that is missing was removed, unless it is newer than this copy. */
function withoutNotes(page: ParsedPage, notes: readonly ViewNote[]): { lines: Line[]; removed: ViewNote[] } {
  let lines = page.lines.filter(({ text, fenced }) => text !== "" || fenced);
  const removed = notes.filter(({ text, seq }) => {
    const wanted = text.split("\n");
    const at = lines.findIndex((_, start) => wanted.every((each, offset) => lines[start + offset]?.text === each));
    if (at >= 0) lines = lines.toSpliced(at, wanted.length);
    return at < 0 && seq <= page.notes;
  });
  return { lines, removed };
}

function noteEdit(view: string, paragraph: readonly Line[]): Edit {
  const text = paragraph.map((line) => line.text).join("\n");
  // Parsed on its own, as a note is shown: an unclosed code block would swallow the view below it.
  const alone = readPage(text).lines;
  const unclosed = paragraph.find(({ text, fenced }, at) => !alone[at]?.fenced && (fenced || FENCE.test(text)));
  if (unclosed) return rejected(unclosed, rejection("This block of code is never closed.", "End it with a fence."));
  return { line: paragraph[0] as Line, decide: () => [{ type: "note.added", view, text: asText(text) }] };
}
