import { fieldIn } from "./fields.ts";
import { BULLET, FENCE, HEADING, isBullet, isFilled, type Line, RULE, unescaped } from "./lines.ts";
import type { Listing } from "./listing.ts";
import { indentOf, interrupts, isQuote, spaceBetween, withoutHardBreak } from "./wrapping.ts";

export const LIKE_ENTRY = /^\s*[-*+]?(?:T-\d+\s*\[|\[(?:todo|p\d| )\])|^[-*+](?:T|MEM)-\d/i;

const ID = /^(?:\\?\[ ?\\?\]\s+)?[*_`]*([a-z]+)\\?-(\d+)[*_`]*:?(?:\s+|$)/i;

/** The id that a bullet starts with, and what follows it. */
export function idIn(line: Line, { prefix }: Listing): { id: string; rest: string } | undefined {
  const content = line.text.replace(BULLET, "");
  const [all = "", letters, number] = (isBullet(line) && ID.exec(content)) || [];
  return letters?.toUpperCase() === prefix ? { id: `${prefix}-${number}`, rest: content.slice(all.length) } : undefined;
}

/** The lines of a title, a text or a field, which are joined; or the last line of a body, which the next may go on with. */
interface Paragraph {
  kind: "joined" | "quote" | "body";
  first: Line;
  last: Line;
}

/** Whether a line is the rest of the paragraph above it. `written` gives the entry as the engine wrote it. */
function goesOn({ kind, first, last }: Paragraph, line: Line, listing: Listing, written: () => string): boolean {
  const field = fieldIn(line, listing);
  const apart = interrupts(line, first);
  if (line.fenced || isQuote(line)) return false;
  if (kind === "joined" ? apart && (field?.name || idIn(line, listing)) : apart || isBullet(line)) return false;
  if (kind === "body" && indentOf(line) > 0) return false;
  const { name = "", value = "" } = (kind === "joined" && fieldIn(first, listing)) || {};
  const shape = listing.shapes[name];
  // A sentence right below a list of ids, say, can only be meant as something else.
  if (shape?.test(value) && !shape.test(`${value} ${unescaped(line.text.trim())}`.trim())) return false;
  const isField =
    indentOf(line) > 0 && field?.name && (listing.shapes[field.name]?.test(field.value) ?? /^[A-Z]/.test(field.typed));
  const isStray = LIKE_ENTRY.test(line.text) && indentOf(line) < 2 && (last !== first || /]|:/.test(first.text));
  if (!isField && !isStray && !apart) return true;
  // An editor that knows no Markdown breaks a line anywhere.
  const seam = [last.text.slice(last.text.lastIndexOf(" ") + 1), ...line.text.trim().split(/\s+/, 2)].join(" ");
  return written().includes(unescaped(seam));
}

/** The kind of paragraph that a line below an entry's first starts; `outside` if it has left the entry. */
function kindOf(line: Line, within: boolean, listing: Listing): Paragraph["kind"] | "none" | "outside" {
  if (isQuote(line)) return /[^\s>]/.test(line.text) ? "quote" : "none";
  if (fieldIn(line, listing)?.name && (isBullet(line) || indentOf(line) > 0)) return "joined";
  if (!within) return "outside";
  return HEADING.test(line.text.trim()) || RULE.test(line.text) ? "none" : "body";
}

/** The lines with each wrapped title, text and field joined, and each lazy line of a body given a quote's mark. */
export function unwrapped(
  lines: readonly Line[],
  listing: Listing,
  writtenAs: (id: string) => string | undefined,
): Line[] {
  const all: Line[] = [];
  let head: Line | undefined;
  let open: Paragraph | undefined;
  let fence: string | undefined;
  let known: string | undefined;
  let parts: string[] = [];
  const written = (): string => {
    const id = head && idIn(head, listing)?.id;
    known ??= unescaped((id && writtenAs(id)) ?? "").replace(/(?:\n {2}>|[ \t])+/g, " ");
    return known;
  };
  const close = (): void => {
    if (open && parts.length > 1) all[all.length - 1] = { ...open.first, text: parts.join(""), last: open.last.number };
    [open, parts] = [undefined, []];
  };
  for (const line of lines) {
    if (!isFilled(line)) continue;
    const adjacent = open?.last.number === line.number - 1;
    if (open && adjacent && goesOn(open, line, listing, written)) {
      const [above, text] = [withoutHardBreak(parts.pop() ?? open.last.text), line.text.trimStart()];
      if (open.kind === "joined") parts.push(above, spaceBetween(above, text, written), text);
      else all.push({ ...line, text: `  > ${text}` });
      open.last = line;
      continue;
    }
    close();
    all.push(line);
    const within = !!head && indentOf(line) >= indentOf(head) + 2;
    const mark = within ? FENCE.exec(line.text.trimStart())?.[0] : undefined;
    const coded = line.fenced || (within && (fence || mark));
    fence = !within || (fence && mark?.startsWith(fence)) ? undefined : (fence ?? mark);
    if (coded) continue;
    const starts = within
      ? idIn(line, listing) && line.text.includes("[")
      : isBullet(line) && !(head && fieldIn(line, listing)?.name);
    if (starts) [head, known] = [line, undefined];
    const kind = starts
      ? "joined"
      : head && (within || adjacent || !isQuote(line))
        ? kindOf(line, within, listing)
        : "outside";
    if (kind === "outside") head = undefined;
    else if (kind !== "none") open = { kind, first: line, last: line };
  }
  close();
  return all;
}
