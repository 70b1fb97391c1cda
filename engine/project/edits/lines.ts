/// <reference lib="es2024.string" />
import { decodeNamedCharacterReference } from "decode-named-character-reference";
import { printable } from "../../text.ts";

export interface Line {
  /** From 1, in the file as it was saved. */
  number: number;
  /** Where it ends, if it was joined from several. */
  last?: number;
  text: string;
  /** It is part of a fenced block of code, so it is never an entry. */
  fenced: boolean;
}

export interface ParsedPage {
  /** Without the engine's comments. */
  lines: Line[];
  /** The records that its entries, and its notes, were written at. */
  record?: number;
  notes: number;
  /** The seal on its words. */
  words?: string;
}

export const BULLET = /^\s*(?:[-*+•–]|\d{1,9}[.)])(?:\s+|$)/;
export const HEADING = /^#{1,6}(?:\s|$)/;
const UNDERLINE = /^ {0,3}(?:=+|-{2,})$/;
export const RULE = /^\s*([-*_])(?:\s*\1){2,}$/;
const COMMENTS = /\s*<!--\s*(?:record\s+(\d+)|seal\s+[^\W_]*(?:_(\w*))?(?:\s+notes\s+(\d+))?)\s*-->/giy;
export const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})/;

export const endOf = ({ number, last = number }: Line): number => last;

export const isFilled = ({ text, fenced }: Line): boolean => text !== "" || fenced;

export function isBullet({ text, fenced }: Line): boolean {
  return !fenced && BULLET.test(text) && !RULE.test(text);
}

/**
 * Views are cut up by line, and `wrapping` joins what Markdown joins. A parser would take seconds over ten thousand
 * entries to find the one that changed, and has no place for a list that is indented a little wrongly.
 */
export function readPage(content: string): ParsedPage {
  const page: ParsedPage = { lines: [], notes: 0 };
  let open: { at: number; fence: string } | undefined;
  // Half of a surrogate pair, which JSON can hold, does not survive being written to the file.
  for (const [at, saved] of content
    .toWellFormed()
    .split(/\r?\n|\r/)
    .entries()) {
    // Pasted text brings colour codes and no-break spaces that nobody meant.
    const typed = printable(saved).replaceAll("\u00a0", " ");
    let start = 0;
    // Strip every leading engine comment: one that stayed would be kept as a note, and later be read as the engine's.
    for (const [comment, record, words, notes] of typed.includes("<!--") ? typed.matchAll(COMMENTS) : []) {
      if (record) page.record ??= Number(record);
      if (words) page.words = words;
      if (notes) page.notes = Number(notes);
      start += comment.length;
    }
    const text = typed.slice(start).trimEnd();
    page.lines.push({ number: at + 1, text, fenced: false });
    const fence = FENCE.exec(text)?.[0];
    if (fence && !open) open = { at, fence };
    else if (open && fence === text && fence.startsWith(open.fence)) {
      for (const line of page.lines.slice(open.at)) line.fenced = true;
      open = undefined;
    }
  }
  settleHeadings(page.lines);
  return page;
}

/** Writes each heading as `# Title`, whether it was underlined, indented or closed. */
function settleHeadings(lines: readonly Line[]): void {
  let paragraph: Line[] = [];
  for (const line of lines) {
    const { text, fenced } = line;
    const [first] = paragraph;
    if (fenced || text === "") paragraph = [];
    else if (HEADING.test(text.replace(/^ /, ""))) {
      line.text = text.trimStart().replace(/(?<=\S) #+$/, "");
      paragraph = [];
    } else if (
      first &&
      UNDERLINE.test(text) &&
      paragraph.every((each) => !isBullet(each) && /^ ?[^\s>|]/.test(each.text))
    ) {
      const title = paragraph.map((each) => each.text.trim()).join(" ");
      for (const each of [...paragraph, line]) each.text = "";
      first.text = `${text.includes("=") ? "#" : "##"} ${title}`;
      paragraph = [];
    } else paragraph.push(line);
  }
}

/** Runs of lines with no blank line, or line left out, between them. */
export function paragraphsOf(lines: readonly Line[]): Line[][] {
  const paragraphs: Line[][] = [];
  for (const line of lines.filter(isFilled)) {
    const last = paragraphs.at(-1);
    if (last?.at(-1)?.number === line.number - 1) last.push(line);
    else paragraphs.push([line]);
  }
  return paragraphs;
}

/** An escape, a character reference, an address that a formatter has marked as a link, or a span of code. */
const INLINE = new RegExp(
  [
    /\\([!-/:-@[-`{-~])/,
    /&([A-Za-z][A-Za-z\d]{1,31}|#\d{1,6}|#[xX][\da-fA-F]{1,5});/,
    /<((?:https?:\/\/|[\w.+-]{1,64}@)[^\s<>]{1,2000})>/,
    /\[(www\.[^\s[\]]{1,2000})\]\(http:\/\/www\.[^\s()]{1,2000}\)/,
  ]
    .map(({ source }) => source)
    .concat("(?<!`)(?<ticks>`{1,8})(?!`).*?(?<!`)\\k<ticks>(?!`)")
    .join("|"),
  "gs",
);

/**
 * One line with Markdown's escapes undone. Any other markup, such as code or a link, stays as it was typed. A parser
 * of Markdown would take time that grows with the square of a line of unclosed brackets or comments.
 */
export function unescaped(line: string): string {
  const parts: string[] = [];
  let done = 0;
  for (const { 0: typed, 1: escaped, 2: reference, 3: address, 4: site, index } of line.matchAll(INLINE)) {
    // Some formatters end the address between an escape's two characters.
    const link = (address ?? site)?.replace(/(?<!\\)\\$/, "");
    parts.push(
      line.slice(done, index),
      escaped ?? (link ? unescaped(link) : (reference && characterOf(reference)) || typed),
    );
    done = index + typed.length;
  }
  return parts.join("") + line.slice(done);
}

function characterOf(reference: string): string {
  const character = reference.startsWith("#")
    ? String.fromCodePoint(Number(reference.replace("#", "0")))
    : decodeNamedCharacterReference(reference);
  return printable(character || "").replace("\u00a0", " ");
}
