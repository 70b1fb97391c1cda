import { join } from "node:path";
import { sha256 } from "../digest.ts";
import { readRange } from "../files/read.ts";
import { writeAt } from "../files/write.ts";
import type { Happening } from "../team/events.ts";
import { NEWLINE } from "./record.ts";
import { StaleCache } from "./stale-cache.ts";

/** The length of each history file that a snapshot vouches for. */
export type Extents = Record<string, number>;

const BUCKETS = 512;
const TAB = 0x09;
const CHECK_CHARS = 8;

/**
 * Past events by subject, so that a closed task or an old run costs one small read however long the ledger is.
 *
 * Each file's content is a function of the ledger alone, and is written at the extent that the last snapshot gave.
 * Racing writers therefore write the same bytes to the same place, and readers stop at their own snapshot's extent.
 * It holds the events themselves, not their offsets, so one task of a bulk record is read without the others.
 */
export class History {
  readonly extents: Extents;
  private readonly folder: string;
  private readonly opened = new Map<string, Map<string, Buffer[]>>();

  constructor(folder: string, extents: Extents) {
    this.folder = folder;
    this.extents = extents;
  }

  of(subject: string): Happening[] {
    const entries = this.open(fileOf(subject)).get(subject) ?? [];
    return entries.map((entry) => {
      const json = entry.toString("utf8", CHECK_CHARS);
      if (checkOf(json) !== entry.toString("latin1", 0, CHECK_CHARS)) throw new StaleCache();
      return JSON.parse(json);
    });
  }

  /** Files the happenings, and returns the history that includes them. */
  with(happenings: Map<string, Happening[]>): History {
    const added = new Map<string, { subject: string; happening: Happening }[]>();
    // The order must not depend on where a snapshot happened to be taken: by record, then by subject.
    for (const subject of [...happenings.keys()].sort()) {
      const file = fileOf(subject);
      const entries = added.get(file) ?? [];
      added.set(file, entries);
      for (const happening of happenings.get(subject) ?? []) entries.push({ subject, happening });
    }
    // One event may be filed under several subjects, and is serialised and hashed once.
    const encoded = new Map<Happening["event"], string>();
    const encode = (happening: Happening): string => {
      const known = encoded.get(happening.event);
      if (known) return known;
      const json = JSON.stringify(happening);
      const entry = checkOf(json) + json;
      encoded.set(happening.event, entry);
      return entry;
    };
    const extents = { ...this.extents };
    for (const [file, entries] of added) {
      const bytes = Buffer.from(
        entries
          .sort((a, b) => a.happening.seq - b.happening.seq)
          .map(({ subject, happening }) => `${subject}\t${encode(happening)}\n`)
          .join(""),
      );
      writeAt(join(this.folder, file), extents[file] ?? 0, bytes);
      extents[file] = (extents[file] ?? 0) + bytes.length;
    }
    return new History(this.folder, extents);
  }

  private open(file: string): Map<string, Buffer[]> {
    const known = this.opened.get(file);
    if (known) return known;
    const extent = this.extents[file] ?? 0;
    const bytes = extent === 0 ? Buffer.alloc(0) : readRange(join(this.folder, file), 0, extent);
    // JSON never holds a zero byte; a file that lost its data to power loss or deletion does.
    if (bytes.length !== extent || bytes.includes(0) || (extent > 0 && bytes.at(-1) !== NEWLINE))
      throw new StaleCache();
    const bySubject = new Map<string, Buffer[]>();
    for (let start = 0, end = 0; start < extent; start = end + 1) {
      const tab = bytes.indexOf(TAB, start);
      end = bytes.indexOf(NEWLINE, start);
      const subject = bytes.toString("utf8", start, tab);
      const entries = bySubject.get(subject);
      if (entries) entries.push(bytes.subarray(tab + 1, end));
      else bySubject.set(subject, [bytes.subarray(tab + 1, end)]);
    }
    this.opened.set(file, bySubject);
    return bySubject;
  }
}

/** A subject that is one word is a list that keeps growing, and has a file to itself. */
function fileOf(subject: string): string {
  if (/^[A-Z][A-Za-z]*$/.test(subject)) return subject;
  let hash = 0;
  for (let at = 0; at < subject.length; at++) hash = (hash * 31 + subject.charCodeAt(at)) % 1_000_003;
  return `B${hash % BUCKETS}`;
}

function checkOf(json: string): string {
  return sha256(json).slice(0, CHECK_CHARS);
}
