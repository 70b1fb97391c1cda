import { join } from "node:path";
import { sha256 } from "../digest.ts";
import { readRange } from "../system/files/read.ts";
import { writeAt } from "../system/files/write.ts";
import type { RecordedEvent } from "../team/events.ts";
import { NEWLINE, StaleCache } from "./record.ts";

/** How many bytes of each history file belong to a snapshot. */
export type Extents = Record<string, number>;

const BUCKETS = 512;
const CHECK_CHARS = 8;

/** One history file. `starts` maps each subject, decoded as Latin-1, to the offsets of its entries. */
interface HistoryFile {
  bytes: Buffer;
  starts: Map<string, number[]>;
  decoded: Map<number, RecordedEvent>;
}

/**
 * Past events by subject, so that a closed task or an old run costs one small read however long the ledger is.
 *
 * Each file's content is a function of the ledger alone, and is written at the extent that the last snapshot gave.
 * Racing writers therefore write the same bytes to the same place, and readers stop at their own snapshot's extent.
 * It holds the events themselves, not their offsets, so one task of a bulk record is read without the others.
 */
export class History {
  private readonly opened = new Map<string, HistoryFile>();

  constructor(
    private readonly folder: string,
    readonly extents: Extents,
  ) {}

  count(subject: string): number {
    return this.startsOf(subject).length;
  }

  /** The subject's last `latest` events, oldest first. */
  of(subject: string, latest: number): RecordedEvent[] {
    const { bytes, decoded } = this.open(fileOf(subject));
    return lastOf(this.startsOf(subject), latest).map((start) => {
      const recorded = decoded.get(start) ?? decode(bytes.subarray(start, bytes.indexOf(NEWLINE, start)));
      decoded.set(start, recorded);
      return recorded;
    });
  }

  /** Appends the events to their subjects' files, and returns the history that includes them. */
  with(bySubject: Map<string, RecordedEvent[]>): History {
    const added = new Map<string, { subject: string; recorded: RecordedEvent }[]>();
    // The order must not depend on where a snapshot happened to be taken: by record, then by subject.
    for (const subject of [...bySubject.keys()].sort()) {
      const file = fileOf(subject);
      const entries = added.get(file) ?? [];
      added.set(file, entries);
      for (const recorded of bySubject.get(subject) ?? []) entries.push({ subject, recorded });
    }
    // One event may be filed under several subjects, and is serialised and hashed once.
    const encoded = new Map<RecordedEvent["event"], Buffer>();
    const lineOf = ({ subject, recorded }: { subject: string; recorded: RecordedEvent }): Buffer[] => {
      const entry = encoded.get(recorded.event) ?? encode(recorded);
      encoded.set(recorded.event, entry);
      return [Buffer.from(`${subject}\t`), entry];
    };
    const extents = { ...this.extents };
    for (const [file, entries] of added) {
      const bytes = Buffer.concat(entries.sort((a, b) => a.recorded.seq - b.recorded.seq).flatMap(lineOf));
      writeAt(join(this.folder, file), extents[file] ?? 0, bytes);
      extents[file] = (extents[file] ?? 0) + bytes.length;
    }
    return new History(this.folder, extents);
  }

  private startsOf(subject: string): number[] {
    return this.open(fileOf(subject)).starts.get(Buffer.from(subject).toString("latin1")) ?? [];
  }

  private open(file: string): HistoryFile {
    const known = this.opened.get(file);
    if (known) return known;
    const extent = this.extents[file] ?? 0;
    const bytes = extent === 0 ? Buffer.alloc(0) : readRange(join(this.folder, file), 0, extent);
    // JSON never holds a zero byte; a file that lost its data to power loss or deletion does.
    if (bytes.length !== extent || bytes.includes(0) || (extent > 0 && bytes.at(-1) !== NEWLINE))
      throw new StaleCache();
    const opened = { bytes, starts: isList(file) ? startsInList(file, bytes) : startsIn(bytes), decoded: new Map() };
    this.opened.set(file, opened);
    return opened;
  }
}

export function lastOf<T>(items: readonly T[], count: number): T[] {
  return items.slice(Math.max(0, items.length - count));
}

function startsInList(subject: string, bytes: Buffer): HistoryFile["starts"] {
  const starts: number[] = [];
  for (let at = 0; at < bytes.length; at = bytes.indexOf(NEWLINE, at) + 1) starts.push(at + subject.length + 1);
  return new Map([[subject, starts]]);
}

/** Searching a string is several times quicker than calling into a buffer for every subject. */
function startsIn(bytes: Buffer): HistoryFile["starts"] {
  const bySubject: HistoryFile["starts"] = new Map();
  const text = bytes.toString("latin1");
  for (let at = 0; at < text.length; at = text.indexOf("\n", at) + 1) {
    const tab = text.indexOf("\t", at);
    const subject = text.slice(at, tab);
    const starts = bySubject.get(subject);
    if (starts) starts.push(tab + 1);
    else bySubject.set(subject, [tab + 1]);
  }
  return bySubject;
}

function encode(recorded: RecordedEvent): Buffer {
  const entry = Buffer.from(`${" ".repeat(CHECK_CHARS)}${JSON.stringify(recorded)}\n`);
  entry.write(checkOf(entry.subarray(CHECK_CHARS, -1)));
  return entry;
}

function decode(entry: Buffer): RecordedEvent {
  const json = entry.subarray(CHECK_CHARS);
  if (entry.toString("latin1", 0, CHECK_CHARS) !== checkOf(json)) throw new StaleCache();
  return JSON.parse(json.toString());
}

/** A subject that is one word is a list that keeps growing, and has a file to itself. */
function isList(subject: string): boolean {
  return /^[A-Z][A-Za-z]*$/.test(subject);
}

function fileOf(subject: string): string {
  if (isList(subject)) return subject;
  let hash = 0;
  for (let at = 0; at < subject.length; at++) hash = (hash * 31 + subject.charCodeAt(at)) % 1_000_003;
  return `B${hash % BUCKETS}`;
}

function checkOf(json: Buffer): string {
  return sha256(json).slice(0, CHECK_CHARS);
}
