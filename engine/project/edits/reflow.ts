import { diffArrays } from "diff";
import { inline } from "../markdown/syntax.ts";
import { UNSPACED } from "./wrapping.ts";

/**
 * A body is kept line for line, but to Markdown a line break is a space, and a formatter moves it. So a typed body is
 * compared with the written one word by word, and keeps the written layout wherever it says the same.
 */

interface Word {
  text: string;
  /** The space before it. */
  gap: string;
  /** The line above, if the word starts one. */
  above: string;
  /** That line is indented as a block of code, which a formatter sets off with a blank line. */
  afterCode: boolean;
}

const WORD = new RegExp(`[${UNSPACED}]|[^\\s${UNSPACED}]+`, "gu");
const MOST_CHANGED_WORDS = 2000;

export const CODE = /^(?: {4}| *\t)/;

function wordsOf(text: string): Word[] {
  let [end, lineStart] = [0, 0];
  return Array.from(text.replaceAll("\u3000", " ").matchAll(WORD), ({ 0: word, index }) => {
    const gap = text.slice(end, index);
    const found = {
      text: word,
      gap,
      above: gap.includes("\n") ? text.slice(lineStart, end) : "",
      afterCode: CODE.test(text.slice(lineStart, lineStart + 4)),
    };
    if (gap.includes("\n")) lineStart = end + gap.lastIndexOf("\n") + 1;
    end = index + word.length;
    return found;
  });
}

export function sameWords(one: string | undefined, other: string): boolean {
  return one?.replace(/\s+/g, " ").trim() === other.replace(/\s+/g, " ").trim();
}

const breaksIn = (gap: string): number => Math.min(2, gap.split("\n").length - 1);

function meansTheSame(typed: string, { gap, afterCode }: Word): boolean {
  const [now, was] = [breaksIn(typed), breaksIn(gap)];
  if (now === 2 || was === 2) return now === was || (was === 1 && afterCode);
  return (typed === "") === (gap === "") || now + was === 1;
}

/** For each typed word, the place of the written one that it is, or stands in for. */
function align(typed: readonly Word[], written: readonly Word[]): { places: (number | undefined)[]; kept: number } {
  const [before = [], after = []] = [written, typed].map((words) => words.map(({ text }) => text));
  const changes = diffArrays(before, after, { maxEditLength: MOST_CHANGED_WORDS }) ?? [];
  const places: (number | undefined)[] = [];
  let [at, kept] = [0, 0];
  for (const [index, { added, removed, count }] of changes.entries()) {
    const replaces = added && changes[index - 1]?.removed && changes[index - 1]?.count === count;
    if (!added) at += count;
    if (!added && !removed) kept += count;
    for (let left = removed ? 0 : count; left > 0; left--) places.push(added && !replaces ? undefined : at - left);
  }
  return { places, kept };
}

export function laidOutAs(writtenText: string, typedText: string): string {
  if (writtenText === typedText) return typedText;
  const [written, typed] = [wordsOf(writtenText), wordsOf(typedText)];
  const { places, kept } = align(typed, written);
  // It was written anew, and any words in common are chance.
  if (kept === 0 || kept * 3 < Math.min(typed.length, written.length)) return typedText;
  const edited = kept < Math.max(typed.length, written.length);
  const taken = new Set(places);

  const counterparts = typed.map((_, at) => {
    const place = places[at];
    return place !== undefined && at > 0 && places[at - 1] === place - 1 ? written[place] : undefined;
  });
  const moved = (from: number, to: number): boolean =>
    counterparts.some((word, at) => word && breaksIn(word.gap) === from && breaksIn(typed[at]?.gap ?? "") === to);
  const wrapped = moved(0, 1);
  const reflowed = wrapped || moved(1, 0);
  // A formatter takes out every indent in a paragraph, so where one is left, the layout is the writer's.
  const indented = (word: Word | undefined, at: number): boolean =>
    !!word && !word.afterCode && /^\n[ \t]+$/.test(word.gap) && word.gap === typed[at]?.gap;
  if (edited && !reflowed && counterparts.some(indented)) return typedText;
  const width = typedText.split("\n").reduce((most, line) => Math.max(most, inline(line).length), 0);

  /** Beside words that were added or taken out, the written space that this one is likeliest to be. */
  const nearest = (at: number): Word | undefined => {
    const [left, right] = [places[at - 1], places[at]];
    const next = left === undefined || taken.has(left + 1) ? undefined : written[left + 1];
    const own = right === undefined || right === 0 ? undefined : written[right];
    // Words put in at the start of a line have its break before them already.
    const opened = typed[places.findLastIndex((place, before) => before < at && place !== undefined) + 1]?.gap;
    if (own && left === undefined && taken.has((right ?? 0) - 1) && opened?.includes("\n") && !wrapped)
      return undefined;
    return next?.gap.includes("\n") ? next : (own ?? next);
  };

  const lineStart = (at: number): Word | undefined => {
    const word = written[places[at] ?? -1];
    return word?.gap.includes("\n") ? word : undefined;
  };

  const gapAt = ({ gap, text, above }: Word, at: number): string => {
    if (at === 0) return places[0] === 0 && (!edited || gap === "") ? (written[0]?.gap ?? "") : gap;
    const was = counterparts[at] ?? (reflowed ? nearest(at) : gap === "\n" ? lineStart(at) : undefined);
    const reindented = edited && !reflowed && /\n[ \t]+$/.test(gap);
    if (was && meansTheSame(gap, was) && !reindented) return was.gap;
    return wrapped && gap === "\n" && inline(`${above} ${text}`).length > width ? " " : gap;
  };
  const end = edited ? typedText : writtenText;
  return typed.map((word, at) => gapAt(word, at) + word.text).join("") + end.slice(end.trimEnd().length);
}
