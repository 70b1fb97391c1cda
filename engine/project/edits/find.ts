import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../limits.ts";
import { wordsSealOf } from "../markdown/frame.ts";
import type { View, ViewInput } from "../markdown/view.ts";
import { entryEdits } from "./compare.ts";
import { splitEntries } from "./entries.ts";
import { gist, gistOf } from "./gist.ts";
import { type Line, paragraphsOf, readPage } from "./lines.ts";
import { type Edit, rejected, rejection } from "./listing.ts";
import { noteEdit, withoutNotes } from "./notes.ts";
import { insertedProse, readOnlyEdits } from "./read-only.ts";
import { LIKE_ENTRY } from "./unwrap.ts";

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
    if (page.words === wordsSealOf(gistOf(lines))) return removals;
    const inserted = insertedProse(content, lines, current);
    if (inserted) return noting(inserted);
    const { prose, edits } = readOnlyEdits(lines, current);
    return [...edits, ...noting(prose)];
  }
  const stamped = page.record !== undefined && page.record <= input.seq;
  const comparison = { state, listing, stamped, seq: stamped ? (page.record as number) : input.seq };
  const typed = splitEntries(lines, listing, (id) => listing.written(state, id, comparison.seq)?.text);
  const own = splitEntries(current, listing);
  const titles = own.prose.map((line) => gist(line));
  const prose = typed.prose.filter((line) => !titles.includes(gist(line)));
  const strays = new Set(prose.filter((line) => !line.fenced && LIKE_ENTRY.test(line.text)));
  const failure = rejection("This looks like an entry, and has no bullet.", "Start the line with `- `.");
  return [
    ...entryEdits(comparison, typed.entries, own.entries),
    ...[...strays].map((line) => rejected(line, failure)),
    ...noting(prose.filter((line) => !strays.has(line))),
  ];
}
