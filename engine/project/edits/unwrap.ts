import { fieldIn } from "./fields.ts";
import { BULLET, FENCE, HEADING, isBullet, type Line, RULE, unescaped } from "./lines.ts";
import type { Listing } from "./listing.ts";
import { indentOf, interrupts, isQuote, joined } from "./wrapping.ts";

export const LIKE_ENTRY = /^\s*[-*+]?(?:T-\d+\s*\[|\[(?:todo|p\d| )\])|^[-*+](?:T|MEM)-\d/i;

export function idPattern({ prefix }: Listing): RegExp {
  return new RegExp(`^(?:\\\\?\\[ ?\\\\?\\]\\s+)?[*_\`]*(${prefix}\\\\?-\\d+)[*_\`]*:?(?:\\s+|$)`, "i");
}

/** Whether a line is the rest of the title, text or field above it. `written` gives the entry as the engine wrote it. */
function goesOn(above: Line, line: Line, listing: Listing, written: () => string): boolean {
  const field = fieldIn(line, listing);
  if (line.fenced || isQuote(line) || (field?.name && isBullet(line) && interrupts(line, above))) return false;
  const { name: aboveName = "", value: aboveValue } = fieldIn(above, listing) ?? {};
  const shape = isBullet(above) ? listing.shapes[aboveName] : undefined;
  // A sentence right below a list of ids, say, can only be meant as something else.
  if (shape?.test(aboveValue ?? "") && !shape.test(`${aboveValue} ${unescaped(line.text.trim())}`.trim())) return false;
  const isField =
    indentOf(line) > 0 && field?.name && (listing.shapes[field.name]?.test(field.value) ?? /^[A-Z]/.test(field.typed));
  const isStray = LIKE_ENTRY.test(line.text) && indentOf(line) < 2 && above.text.replace(BULLET, "").includes("]");
  if (!isField && !isStray && !interrupts(line, above)) return true;
  // An editor that knows no Markdown breaks a line anywhere.
  const seam = [above.text.slice(above.text.lastIndexOf(" ") + 1), ...line.text.trim().split(/\s+/, 2)].join(" ");
  return written().includes(unescaped(seam));
}

/** The lines with each wrapped title, text and field joined, and each lazy line of a quote given its mark. */
export function unwrapped(
  lines: readonly Line[],
  listing: Listing,
  writtenAs: (id: string) => string | undefined,
): Line[] {
  const id = idPattern(listing);
  const all: Line[] = [];
  let head: Line | undefined;
  let open: "joined" | "quote" | "body" | undefined;
  let [fence, known, previous]: [string?, string?, number?] = [];
  const written = (): string => {
    const named = id.exec(head?.text.replace(BULLET, "") ?? "")?.[1];
    known ??= unescaped((named && writtenAs(named.toUpperCase())) ?? "").replace(/(?:\n {2}>|[ \t])+/g, " ");
    return known;
  };
  for (const line of lines) {
    if (line.text === "" && !line.fenced) continue;
    const above = previous === line.number - 1 ? all.at(-1) : undefined;
    previous = line.number;
    const content = line.text.replace(BULLET, "");
    const numbered = isBullet(line) && id.test(content);
    if (above && open === "joined" && !(numbered && interrupts(line, above)) && goesOn(above, line, listing, written)) {
      above.text = joined(above.text, line.text, written);
      above.last = line.number;
      continue;
    }
    const field = fieldIn(line, listing)?.name;
    if (
      above &&
      (open === "quote" || (open === "body" && indentOf(line) === 0)) &&
      !interrupts(line, above) &&
      !isBullet(line)
    ) {
      if (goesOn(above, line, listing, written)) {
        all.push({ ...line, text: `  > ${line.text.trimStart()}` });
        continue;
      }
    }
    const own = { ...line };
    all.push(own);
    const within = head && indentOf(line) >= indentOf(head) + 2;
    const mark = FENCE.exec(line.text.trimStart())?.[0];
    if (!within) fence = undefined;
    if (line.fenced || fence || (within && mark)) {
      fence = fence && mark?.startsWith(fence) ? undefined : (fence ?? (line.fenced ? undefined : mark));
      open = undefined;
    } else if (isBullet(line) && !field && (!within || (numbered && content.includes("["))))
      [head, known, open] = [own, undefined, "joined"];
    else if (!head) open = undefined;
    else if (isQuote(line)) open = (within || above) && /[^\s>]/.test(line.text) ? "quote" : undefined;
    else if (field && (isBullet(line) || indentOf(line) > 0)) open = "joined";
    else if (within) open = HEADING.test(content.trim()) || RULE.test(line.text) ? undefined : "body";
    else [head, open] = [undefined, undefined];
  }
  return all;
}
