import { sha256 } from "../digest.ts";
import { Exit, Failure, unanswerable } from "../failure.ts";
import type { Stamp, TeamEvent } from "../team/events.ts";

export const FORMAT = 1;

export interface LedgerRecord extends Stamp {
  v: number;
  nonce: string;
  events: TeamEvent[];
  prev: string;
}

/** The end of a chain: its last record, and its length in bytes. */
export interface Head {
  seq: number;
  hash: string;
  size: number;
}

export const EMPTY: Head = { seq: 0, hash: "0".repeat(64), size: 0 };

export const NEWLINE = 0x0a;

/** How every line ends, before its newline. The hash covers all the bytes ahead of this. */
export function seal(hash: string): string {
  return `,"hash":"${hash}"}`;
}

const SEAL_BYTES = seal(EMPTY.hash).length;

/** The ledger cannot be trusted as it stands, so nothing may be written to it. */
export class LedgerDamage extends Failure {
  constructor(code: string, message: string, hint = "Run `teamwork ledger restore`; it keeps whatever it replaces.") {
    super(Exit.unanswered, code, message, hint);
  }
}

/** The line, with its newline, that follows `head`. The nonce keeps two equal commands from passing for one. */
export function encodeRecord(head: Head, by: string, now: number, events: readonly TeamEvent[]): Buffer {
  const nonce = Math.random().toString(36).slice(2) + Math.random().toString(36).slice(2, 8);
  const at = new Date(now).toISOString();
  const body = JSON.stringify({ v: FORMAT, seq: head.seq + 1, at, by, nonce, events, prev: head.hash }).slice(0, -1);
  return Buffer.from(`${body}${seal(sha256(body))}\n`);
}

/** Checks that a line, without its newline, is the record that follows `head`. */
export function decodeRecord(line: Buffer, head: Pick<Head, "seq" | "hash">): LedgerRecord {
  const number = head.seq + 1;
  const text = line.toString();
  let record: LedgerRecord;
  try {
    record = JSON.parse(text);
  } catch {
    throw badLine(number, "it is not JSON");
  }
  if (record?.v > FORMAT) {
    const message = `Ledger line ${number} is in format ${record.v}, and this teamwork reads format ${FORMAT}.`;
    throw unanswerable("ledger-newer", message, "Upgrade teamwork.");
  }
  if (record?.v !== FORMAT || !Array.isArray(record.events)) throw badLine(number, "it is not a record");
  if (!text.endsWith(seal(sha256(line.subarray(0, -SEAL_BYTES)))))
    throw badLine(number, "its hash does not match its content");
  if (record.seq !== number) throw badLine(number, `it holds record ${record.seq}`);
  if (record.prev !== head.hash) throw badLine(number, "it does not follow from the line before it");
  return record;
}

/** Whether the bytes are exactly one line, and that line the record that follows `head`. */
export function follows(bytes: Buffer, head: Head): boolean {
  if (bytes.length === 0 || bytes.indexOf(NEWLINE) !== bytes.length - 1) return false;
  try {
    decodeRecord(bytes.subarray(0, -1), head);
    return true;
  } catch {
    return false;
  }
}

function badLine(number: number, why: string): LedgerDamage {
  return new LedgerDamage("ledger-damaged", `Ledger line ${number} is damaged: ${why}.`);
}
