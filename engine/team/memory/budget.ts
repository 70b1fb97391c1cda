import { printable } from "../../text.ts";

/** As many items as had room, and how many there are. */
export interface Section {
  shown: string[];
  total: number;
}

const ELLIPSIS = "…";

/** The bytes that a text takes at worst: escaped in JSON, or indented on a line of its own. */
function costOf(text: string): number {
  return Buffer.byteLength(JSON.stringify(text)) + text.split("\n").length;
}

/** The text made printable, and cut between characters so that it costs no more than `bytes`. */
export function clip(text: string, bytes: number): string {
  const start = printable(text.slice(0, bytes));
  if (text.length <= bytes && costOf(start) <= bytes) return start;
  let left = bytes - costOf(ELLIPSIS);
  let kept = "";
  for (const character of start) {
    left -= costOf(character) - costOf("");
    if (left < 0) break;
    kept += character;
  }
  return kept + ELLIPSIS;
}

/** Hands out a number of bytes, so that what is built from it has a size that no history can raise. */
export class Budget {
  constructor(private left: number) {}

  spend(text: string): string {
    this.left -= costOf(text);
    return text;
  }

  /** Shows items in order until the next would go over this part's share, or over the whole. */
  fill<T>(share: number, items: readonly T[], show: (item: T) => string): Section {
    const floor = Math.max(0, this.left - share);
    const shown: string[] = [];
    for (const item of items) {
      const text = show(item);
      if (this.left - costOf(text) < floor) break;
      shown.push(this.spend(text));
    }
    return { shown, total: items.length };
  }
}
