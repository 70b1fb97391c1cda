import { setImmediate as breathe } from "node:timers/promises";
import { type LedgerRecord, NEWLINE } from "../../../ledger/record.ts";
import { MIB } from "../../../limits.ts";
import { readRange } from "../../../system/files/read.ts";

/** Of the ledger's end. Reading more would keep a page waiting at each key that is typed. */
const MOST_BYTES = 256 * MIB;

/** Whole lines from the end backward, about a MiB of them at a time. */
function* piecesBackward(path: string, size: number): Generator<{ text: string; start: number }> {
  for (let end = size, length = MIB; end > 0; ) {
    const from = Math.max(0, end - length);
    const bytes = readRange(path, from, end - from);
    const skipped = from === 0 ? 0 : bytes.subarray(0, -1).indexOf(NEWLINE) + 1;
    if (from > 0 && skipped === 0) length *= 4;
    else {
      end = from + skipped;
      yield { text: bytes.toString("utf8", skipped), start: end };
    }
  }
}

function valuesOf(value: unknown): string {
  return typeof value === "object" && value !== null ? Object.values(value).map(valuesOf).join(" ") : String(value);
}

/**
 * The latest records with events that have every word in their author, kind or values, and of each only those events.
 * A number alone means the record on that line.
 */
export async function searchLedger(path: string, size: number, typed: string, most: number) {
  const seq = /^(?:#|line |record )?(\d+)$/i.exec(typed.replace(/(?<=\d),(?=\d)/g, ""))?.[1];
  const words = seq ? [] : typed.toLowerCase().split(/\s+/);
  const stored = seq ? [`"seq":${seq},"at"`] : words.map((word) => JSON.stringify(word).slice(1, -1));
  const mayMatch = (text: string): boolean => {
    const lower = text.toLowerCase();
    return stored.every((word) => lower.includes(word));
  };
  const records: LedgerRecord[] = [];
  for (const { text, start } of piecesBackward(path, size)) {
    for (const line of mayMatch(text) ? text.split("\n").filter(mayMatch).reverse() : []) {
      const record: LedgerRecord = JSON.parse(line);
      const events = record.events.filter((event) => {
        const said = `${record.by} ${valuesOf(event)}`.toLowerCase();
        return words.every((word) => said.includes(word));
      });
      if (events.length > 0 && (!seq || record.seq === Number(seq))) records.push({ ...record, events });
      if (records.length === most) return { records, isPartial: true };
    }
    if (seq && records.length > 0) break;
    if (start > 0 && size - start > MOST_BYTES) return { records, isPartial: true };
    await breathe();
  }
  return { records, isPartial: false };
}
