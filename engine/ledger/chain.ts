import { closeSync, openSync } from "node:fs";
import { readAt, readRange, unlessMissing } from "../system/files/read.ts";
import { decodeRecord, EMPTY, type Head, headAfter, type LedgerRecord, NEWLINE, seal } from "./record.ts";

/** Checked records, and the head after the last of them. */
export interface Batch {
  records: LedgerRecord[];
  head: Head;
}

export type Batches = AsyncIterable<Batch> | Iterable<Batch>;

/** Kept small: a larger batch survives a minor garbage collection, which makes the heap grow. */
const CHUNK_BYTES = 32 * 1024;

/** Checks the whole lines that follow `after`, as one batch. At a bad line it first yields those before it, then throws. */
export function* decodeLines(bytes: Buffer, after: Head): Generator<Batch> {
  const records: LedgerRecord[] = [];
  let head = after;
  try {
    for (let start = 0, end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
      const record = decodeRecord(bytes.subarray(start, end), head);
      records.push(record);
      head = { seq: record.seq, hash: record.hash, size: after.size + end + 1 };
    }
  } catch (damage) {
    if (records.length > 0) yield { records, head };
    throw damage;
  }
  if (records.length > 0) yield { records, head };
}

/** The batch for a line that this process has just encoded, so that it need not parse its own events again. */
export function ownBatch(after: Head, line: Buffer, events: LedgerRecord["events"]): Batch {
  const head = headAfter(after, line);
  const opening = JSON.parse(`${line.toString("utf8", 0, line.indexOf(',"events":['))}}`);
  return { records: [{ ...opening, events, prev: after.hash, hash: head.hash }], head };
}

/** Reads and checks a ledger file from `after` to its last whole line, in constant memory. */
export function* readChain(path: string, after: Head, chunkBytes = CHUNK_BYTES): Generator<Batch> {
  const fd = unlessMissing(() => openSync(path, "r"));
  if (fd === undefined) return;
  try {
    let head = after;
    for (let wanted = chunkBytes; ; ) {
      const chunk = readAt(fd, head.size, wanted);
      const start = head;
      for (const batch of decodeLines(chunk, start)) {
        head = batch.head;
        yield batch;
      }
      if (chunk.length < wanted) return;
      wanted = head === start ? wanted * 4 : chunkBytes;
    }
  } finally {
    closeSync(fd);
  }
}

export function firstRecord(path: string): LedgerRecord | undefined {
  const [batch] = readChain(path, EMPTY);
  return batch?.records[0];
}

/** Reads backward from `head`, so the cost does not depend on how long the ledger is. */
export function lastRecords(path: string, head: Head, count: number): LedgerRecord[] {
  for (let wanted = CHUNK_BYTES; ; wanted *= 4) {
    const start = Math.max(0, head.size - wanted);
    const bytes = readRange(path, start, head.size - start);
    let cut = bytes.length - 1;
    for (let found = 0; found < count && cut > 0; found++) cut = bytes.lastIndexOf(NEWLINE, cut - 1);
    if (cut <= 0 && start > 0) continue;
    const size = start + cut + 1;
    const hash = readRange(path, Math.max(0, size - EMPTY.hash.length - '"}\n'.length), EMPTY.hash.length).toString();
    const before = size === 0 ? EMPTY : { seq: head.seq - count, hash, size };
    return [...readChain(path, before)].flatMap(({ records }) => records).slice(0, Math.min(count, head.seq));
  }
}

/** Whether the file has the record that `head` names, ending where `head` says. */
export function chainHolds(path: string, head: Head): boolean {
  const ending = `${seal(head.hash)}\n`;
  return head.size >= ending.length && readRange(path, head.size - ending.length, ending.length).toString() === ending;
}
