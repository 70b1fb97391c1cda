/// <reference lib="es2024.string" />
import { printable } from "../../text.ts";

export interface Line {
  /** From 1, in the file as it was saved. */
  number: number;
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
}

export const BULLET = /^\s*(?:[-*+•–]|\d{1,9}[.)])(?:\s+|$)/;
const RULE = /^\s*([-*_])(?:\s*\1){2,}$/;
const COMMENTS = /\s*<!--\s*(?:record\s+(\d+)|seal\s+\w*(?:\s+notes\s+(\d+))?)\s*-->/giy;
export const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})/;

export function isBullet({ text, fenced }: Line): boolean {
  return !fenced && BULLET.test(text) && !RULE.test(text);
}

/**
 * Views are cut up by line, not by Markdown's block rules: those would fold a sentence typed under the last task
 * into its title, and would parse ten thousand entries to find the one that changed.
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
    for (const [comment, record, notes] of typed.includes("<!--") ? typed.matchAll(COMMENTS) : []) {
      if (record) page.record ??= Number(record);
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
  return page;
}

/** Runs of lines with no blank line, or line left out, between them. */
export function paragraphsOf(lines: readonly Line[]): Line[][] {
  const paragraphs: Line[][] = [];
  for (const line of lines.filter(({ text, fenced }) => text !== "" || fenced)) {
    const last = paragraphs.at(-1);
    if (last?.at(-1)?.number === line.number - 1) last.push(line);
    else paragraphs.push([line]);
  }
  return paragraphs;
}

/** An escape, a character reference of the kinds that editors write, or a span of code. */
const INLINE = /\\([!-/:-@[-`{-~])|&(amp|lt|gt|quot|#\d{1,6}|#x[\da-fA-F]{1,5});|(?<!`)(`{1,8})(?!`).*?(?<!`)\3(?!`)/gs;
const NAMED: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"' };

/**
 * One line with Markdown's escapes undone. Any other markup, such as code or a link, stays as it was typed. A parser
 * of Markdown would take time that grows with the square of a line of unclosed brackets or comments.
 */
export function unescaped(line: string): string {
  const parts: string[] = [];
  let done = 0;
  for (const { 0: typed, 1: escaped, 2: reference, index } of line.matchAll(INLINE)) {
    parts.push(line.slice(done, index), escaped ?? (reference ? characterOf(reference) : typed));
    done = index + typed.length;
  }
  return parts.join("") + line.slice(done);
}

function characterOf(reference: string): string {
  return NAMED[reference] ?? printable(String.fromCodePoint(Number(reference.replace("#", "0"))));
}
