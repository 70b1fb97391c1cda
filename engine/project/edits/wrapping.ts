import { BULLET, FENCE, HEADING, isBullet, type Line, RULE } from "./lines.ts";

/** Scripts that put no space between words, so that a formatter breaks a line anywhere. */
export const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\u3000-\u303f\uff00-\uffef`;
const ENDS_UNSPACED = new RegExp(`[${UNSPACED}]$`, "u");
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");

export const isQuote = ({ text, fenced }: Line): boolean => !fenced && /^\s*>/.test(text);

export const indentOf = ({ text }: Line): number => (/^\s*/.exec(text)?.[0] ?? "").replace(/ {0,3}\t/g, "    ").length;

/** Whether a line ends the paragraph above it, which starts at `first`. Any other line goes on with it, however indented. */
export function interrupts(line: Line, first: Line): boolean {
  const text = line.text.trimStart();
  if (line.fenced || HEADING.test(text) || FENCE.test(text) || RULE.test(text) || /^(>|<!--)/.test(text)) return true;
  if (!isBullet(line)) return false;
  // Inside a paragraph, `2024.` or a dash is only a word.
  return /^(?:[-*+]|1[.)])\s/.test(text) || (BULLET.test(first.text) && indentOf(line) < indentOf(first) + 2);
}

/** What a break between two lines of a paragraph stands for. `written` is asked only where that may be nothing. */
export function spaceBetween(above: string, below: string, written: () => string): string {
  const [left, right] = [above.slice(-2), below.trimStart().slice(0, 2)];
  return ENDS_UNSPACED.test(left) && STARTS_UNSPACED.test(right) && !written().includes(`${left} ${right}`) ? "" : " ";
}

export function withoutHardBreak(text: string): string {
  return text.replace(/(?<!\\)((?:\\\\)*)\\$/, "$1");
}
