import { isUnedited } from "../markdown/frame.ts";
import { BULLET, isBullet, type Line, paragraphsOf } from "./lines.ts";
import { type Edit, rejected, rejection } from "./listing.ts";

/** What is left of a line once the ways in which editors and formatters differ are taken out. */
export function gist({ text }: Pick<Line, "text">): string {
  return text
    .replace(BULLET, "-")
    .replace(/[\s\\]+/g, "")
    .replace(/-{2,}/g, "-")
    .toLowerCase();
}

function isRow(line: Line): boolean {
  return isBullet(line) || (!line.fenced && /^\s*\|/.test(line.text));
}

const MOST_TRIED = 6;

/**
 * The prose that was inserted at one place, if the seal proves that nothing else changed. This works on a stale copy
 * too, whose old rows a comparison with the present view would report as edits.
 */
export function insertedProse(content: string, typed: readonly Line[], current: readonly Line[]): Line[] | undefined {
  const own = new Set(current.map(gist));
  const unmatched = typed.filter((line) => line.fenced || (!own.has(gist(line)) && !isRow(line)));
  const paragraphs = paragraphsOf(unmatched).slice(-MOST_TRIED);
  const all = content.split(/\r?\n/);
  for (let first = 0; first < paragraphs.length; first++) {
    for (let last = first; last < paragraphs.length; last++) {
      const prose = paragraphs.slice(first, last + 1).flat();
      const [start, end] = [(prose[0]?.number ?? 0) - 1, prose.at(-1)?.number ?? 0];
      if (all.slice(start, end).filter((text) => text.trim()).length > prose.length) break;
      const [above, below] = [all.slice(0, start).join("\n").trimEnd(), all.slice(end).join("\n").trimStart()];
      if (["\n", "\n\n"].some((gap) => isUnedited(Buffer.from(above + gap + below)))) return prose;
    }
  }
  return undefined;
}

function readOnly(line: Edit["line"], what: string): Edit {
  const hint = "Use the command for it; `teamwork --help` lists them.";
  return rejected(line, rejection(`${what}, and only a paragraph of your own may be added to this file.`, hint));
}

/** Sorts the lines of a view that has nothing to edit into added prose, and edits to reject. */
export function readOnlyEdits(typed: readonly Line[], current: readonly Line[]): { prose: Line[]; edits: Edit[] } {
  const own = current.filter(({ text }) => text !== "");
  const places = new Map<string, number[]>();
  for (let at = own.length - 1; at >= 0; at--) {
    const key = gist(own[at] as Line);
    const known = places.get(key);
    if (known) known.push(at);
    else places.set(key, [at]);
  }

  const prose: Line[] = [];
  const edits: Edit[] = [];
  let next = 0;
  let unmatched: Line[] = [];
  // Between two unchanged lines, each unknown line counts as a change to a missing one. The rest were added.
  const reach = (at: number, number: number): void => {
    const missing = own.slice(next, at);
    for (const [index, line] of unmatched.entries()) {
      if (index < missing.length) edits.push(readOnly(line, "This line was changed"));
      else if (isRow(line)) edits.push(readOnly(line, "This row was added"));
      else prose.push(line);
    }
    for (const { text } of missing.slice(unmatched.length))
      edits.push(readOnly({ number, text }, "This line was deleted"));
    [next, unmatched] = [at + 1, []];
  };
  for (const line of typed.filter(({ text, fenced }) => text !== "" || fenced)) {
    const candidates = (!line.fenced && places.get(gist(line))) || [];
    while ((candidates.at(-1) ?? next) < next) candidates.pop();
    const at = candidates.pop();
    if (at === undefined) unmatched.push(line);
    else reach(at, line.number);
  }
  reach(own.length, typed.at(-1)?.number ?? 1);
  return { prose, edits };
}
