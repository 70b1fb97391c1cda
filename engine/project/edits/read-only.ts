import { isUnedited } from "../markdown/frame.ts";
import { gist } from "./gist.ts";
import { HEADING, isBullet, isFilled, type Line, paragraphsOf } from "./lines.ts";
import { type Edit, rejected, rejection } from "./listing.ts";
import { interrupts, isQuote } from "./wrapping.ts";

/** A heading, a row, a paragraph, an item or a quote, on however many lines. */
interface Block {
  lines: [Line, ...Line[]];
  gist: string;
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
  const own = new Set(current.map((line) => gist(line)));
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

function continues(first: Line, above: Line, line: Line): boolean {
  if (isQuote(line)) return isQuote(first);
  if (first.fenced || HEADING.test(first.text) || /^\s*\|/.test(first.text)) return false;
  return line.number === above.number + 1 && !interrupts(line, first);
}

/** A block that starts as one of the `known` ends with it, so that a sentence typed right below is a block of its own. */
function blocksOf(all: readonly Line[], known: readonly Block[] = []): Block[] {
  const lines = all.filter(isFilled);
  const gists = new Set(known.map((block) => block.gist));
  const lengths = new Set(known.map((block) => block.gist.length));
  const blocks: Block[] = [];
  for (let start = 0; start < lines.length; ) {
    const first = lines[start] as Line;
    let [end, said] = [start + 1, gist(first)];
    let match: [number, string] | undefined;
    for (; ; said += gist(lines[end++] as Line, true)) {
      if (lengths.has(said.length) && gists.has(said)) match = [end, said];
      if (end === lines.length || !continues(first, lines[end - 1] as Line, lines[end] as Line)) break;
    }
    [end, said] = match ?? [end, said];
    blocks.push({ lines: [first, ...lines.slice(start + 1, end)], gist: said });
    start = end;
  }
  return blocks;
}

/** Sorts the lines of a view that has nothing to edit into added prose, and edits to reject. */
export function readOnlyEdits(typed: readonly Line[], current: readonly Line[]): { prose: Line[]; edits: Edit[] } {
  const own = blocksOf(current);
  const places = new Map<string, number[]>();
  for (let at = own.length - 1; at >= 0; at--) {
    const key = (own[at] as Block).gist;
    const known = places.get(key);
    if (known) known.push(at);
    else places.set(key, [at]);
  }

  const prose: Line[][] = [];
  const edits: Edit[] = [];
  let next = 0;
  let unmatched: Block[] = [];
  // Between two unchanged blocks, each unknown one counts as a change to a missing one. The rest were added.
  const reach = (at: number, number: number): void => {
    const missing = own.slice(next, at);
    for (const [index, { lines }] of unmatched.entries()) {
      if (index < missing.length) edits.push(readOnly(lines[0], "This line was changed"));
      else if (isRow(lines[0])) edits.push(readOnly(lines[0], "This row was added"));
      else prose.push(lines);
    }
    for (const { lines } of missing.slice(unmatched.length))
      edits.push(readOnly({ number, text: lines[0].text }, "This line was deleted"));
    [next, unmatched] = [at + 1, []];
  };
  for (const block of blocksOf(typed, own)) {
    const [line] = block.lines;
    const candidates = (!line.fenced && places.get(block.gist)) || [];
    while ((candidates.at(-1) ?? next) < next) candidates.pop();
    const at = candidates.pop();
    if (at === undefined) unmatched.push(block);
    else reach(at, line.number);
  }
  reach(own.length, typed.at(-1)?.number ?? 1);
  return { prose: prose.flat(), edits };
}
