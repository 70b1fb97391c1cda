import { BULLET, FENCE, type Line, RULE, unescaped } from "./lines.ts";
import { UNSPACED } from "./wrapping.ts";

/** What is left of a line once the ways in which editors and formatters differ are taken out. */

const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const BESIDE_UNSPACED = new RegExp(` (?=[${UNSPACED}])|(?<=[${UNSPACED}]) `, "gu");

/** For the engine's own lines. It has no spaces, so those of a wrapped line add up to that of the whole. */
export function gist({ text }: Pick<Line, "text">, continues = false): string {
  if (TABLE_RULE.test(text)) return "|";
  const content = continues ? text.replace(/^\s*>/, "") : text.replace(BULLET, "").replace(/^\s*>/, "");
  if (/^\s*(`{3,}|~{3,})$/.test(content)) return "";
  return unescaped(content)
    .replace(/[\s\\*_|#-]+/g, "")
    .toLowerCase();
}

export function gistOf(lines: readonly Line[]): string {
  return lines.map((line) => gist(line)).join("");
}

/** For a note, in which letter case, emphasis and the layout of code are its writer's own. Words end with a space. */
export function wording({ text, fenced }: Line): string {
  if (fenced) return `${text.replace(FENCE, "```").replace(/^``` /, "```")}\n`;
  if (RULE.test(text)) return "--- ";
  if (TABLE_RULE.test(text)) return "| ";
  const words = unescaped(text.replace(/^[\s>]+/, "").replace(/\\$/, ""))
    .replaceAll("_", "*")
    .replace(/[\s|]+/g, " ")
    .trim();
  return words && `${words} `.replace(BESIDE_UNSPACED, "");
}
