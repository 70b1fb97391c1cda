import type { ViewNote } from "../../team/edits/state.ts";
import { wording } from "./gist.ts";
import { FENCE, isFilled, type Line, type ParsedPage, readPage } from "./lines.ts";
import { asText, type Edit, rejected, rejection } from "./listing.ts";

/** The lines that say what a note says, wherever they are broken. */
function placeOf(note: readonly Line[], lines: readonly Line[], said: (line: Line) => string): Line[] | undefined {
  const wanted = note.map(wording).join("");
  for (const [start, first] of lines.entries()) {
    if (wanted === "" ? first.text !== note[0]?.text : said(first) === "") continue;
    let [end, done] = [start, 0];
    for (let line = lines[end]; line && wanted.startsWith(said(line), done); line = lines[end]) {
      done += said(line).length;
      end++;
      const trailing = lines[end]?.number === line.number + 1 && said(lines[end] as Line) === "";
      if (done === wanted.length && !trailing) return lines.slice(start, end);
    }
  }
  return undefined;
}

/** Takes out the notes that are on record. One that is missing was removed, unless it is newer than this copy. */
export function withoutNotes(page: ParsedPage, notes: readonly ViewNote[]): { lines: Line[]; removed: ViewNote[] } {
  let lines = page.lines.filter(isFilled);
  const wordings = new Map<Line, string>();
  const said = (line: Line): string => wordings.get(line) ?? (wordings.set(line, wording(line)).get(line) as string);
  const removed = notes.filter(({ text, seq }) => {
    const note = readPage(text).lines.filter(isFilled);
    const exact = lines.findIndex((_, start) => note.every((each, at) => lines[start + at]?.text === each.text));
    const found = new Set(exact >= 0 ? lines.slice(exact, exact + note.length) : placeOf(note, lines, said));
    lines = lines.filter((line) => !found.has(line));
    return found.size === 0 && seq <= page.notes;
  });
  return { lines, removed };
}

export function noteEdit(view: string, paragraph: readonly Line[]): Edit {
  const text = paragraph.map((line) => line.text).join("\n");
  // Parsed on its own, as a note is shown: an unclosed code block would swallow the view below it.
  const alone = readPage(text).lines;
  const unclosed = paragraph.find(({ text, fenced }, at) => !alone[at]?.fenced && (fenced || FENCE.test(text)));
  if (unclosed) return rejected(unclosed, rejection("This block of code is never closed.", "End it with a fence."));
  return { line: paragraph[0] as Line, decide: () => [{ type: "note.added", view, text: asText(text) }] };
}
