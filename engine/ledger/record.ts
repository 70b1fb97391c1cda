import { sha256 } from "../digest.ts";
import { cannotAnswer, Exit, Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import type { Stamp, TeamEvent } from "../team/events.ts";

const FORMAT = 1;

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
  constructor(
    code: string,
    message: string,
    hint = "Run `teamwork ledger restore`; it keeps whatever it replaces. A lane leaves that to the person.",
  ) {
    super(Exit.unanswered, code, message, hint);
  }
}

/** Something under `Runtime/` does not match the ledger. The snapshot is dropped, so trying again rebuilds it. */
export class StaleCache extends Failure {
  constructor() {
    const message = "The team's snapshot was damaged, and has been dropped.";
    super(Exit.unanswered, "stale-cache", message, "Run the command again.");
  }
}

/** The line, with its newline, that follows `head`. The nonce keeps two equal commands from passing for one. */
export function encodeRecord(head: Head, by: string, now: number, events: readonly TeamEvent[]): Buffer {
  const nonce = Math.random().toString(36).slice(2) + Math.random().toString(36).slice(2, 8);
  const at = new Date(now).toISOString();
  const opening = JSON.stringify({ v: FORMAT, seq: head.seq + 1, at, by, nonce, events: [] }).slice(0, -2);
  // Event by event: as one string, a bulk record would take two bytes a character, and be encoded twice.
  const line = Buffer.concat([
    Buffer.from(opening),
    ...events.map((event, at) => Buffer.from((at > 0 ? "," : "") + JSON.stringify(event))),
    Buffer.from(`],"prev":"${head.hash}"${seal(EMPTY.hash)}\n`),
  ]);
  if (line.length > LIMITS.file.most)
    throw cannotAnswer("limit-record", "That change is over the limit of 512 MiB for one record.", "Split the input.");
  const sealAt = line.length - SEAL_BYTES - 1;
  line.write(seal(sha256(line.subarray(0, sealAt))), sealAt);
  return line;
}

/** The head once a line that follows `head` has been appended. */
export function headAfter({ seq, size }: Head, line: Buffer): Head {
  const end = line.length - '"}\n'.length;
  return { seq: seq + 1, hash: line.toString("latin1", end - EMPTY.hash.length, end), size: size + line.length };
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
    throw cannotAnswer("ledger-newer", message, "Upgrade teamwork.");
  }
  if (!isRecord(record)) throw badLine(number, "it is not a record");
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

function isRecord(record: LedgerRecord | null): boolean {
  if (record?.v !== FORMAT || typeof record.at !== "string" || typeof record.by !== "string") return false;
  return Array.isArray(record.events) && record.events.every((event) => typeof event?.type === "string");
}

function badLine(number: number, why: string): LedgerDamage {
  return new LedgerDamage("ledger-damaged", `Ledger line ${number} is damaged: ${why}.`);
}
