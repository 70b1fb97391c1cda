import { closeSync, openSync } from "node:fs";
import { readAt, readRange, unlessMissing } from "../files/read.ts";
import { decodeRecord, EMPTY, type Head, type LedgerRecord, NEWLINE, seal } from "./record.ts";

/** Checked records, and the head after the last of them. */
export interface Batch {
  records: LedgerRecord[];
  head: Head;
}

const CHUNK_BYTES = 256 * 1024;

/**
 * Reads and checks a ledger file from `after` to its last whole line, in constant memory. At a bad line it first
 * yields every good record before it, then throws.
 */
export function* readChain(path: string, after: Head): Generator<Batch> {
  const fd = unlessMissing(() => openSync(path, "r"));
  if (fd === undefined) return;
  try {
    let head = after;
    for (let wanted = CHUNK_BYTES; ; ) {
      const chunk = readAt(fd, head.size, wanted);
      const records: LedgerRecord[] = [];
      try {
        for (
          let start = 0, end = chunk.indexOf(NEWLINE);
          end >= 0;
          start = end + 1, end = chunk.indexOf(NEWLINE, start)
        ) {
          const record = decodeRecord(chunk.subarray(start, end), head);
          records.push(record);
          head = { seq: record.seq, hash: record.hash, size: head.size + end + 1 - start };
        }
      } catch (damage) {
        if (records.length > 0) yield { records, head };
        throw damage;
      }
      if (records.length > 0) yield { records, head };
      if (chunk.length < wanted) return;
      wanted = records.length > 0 ? CHUNK_BYTES : wanted * 4;
    }
  } finally {
    closeSync(fd);
  }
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
