import { closeSync, openSync } from "node:fs";
import { sha256 } from "../digest.ts";
import { readAt, unlessMissing } from "../system/files/read.ts";
import { replaceFile } from "../system/files/write.ts";
import type { Extents } from "./history.ts";
import { type Head, NEWLINE, StaleCache } from "./record.ts";

interface Section {
  start: number;
  length: number;
  sha256: string;
}

interface Header {
  head: Head;
  history: Extents;
  sections: Record<string, Section>;
}

const MOST_HEADER_BYTES = 32 * 1024;
const DIGEST_CHARS = 64;

/** A header line, then one JSON section for each slice. The file stays open, so a newer one cannot shift it. */
export class Snapshot {
  private constructor(
    private readonly fd: number,
    readonly header: Header,
    private readonly bodyStart: number,
  ) {}

  static open(path: string): Snapshot | undefined {
    const fd = unlessMissing(() => openSync(path, "r"));
    if (fd === undefined) return undefined;
    const start = readAt(fd, 0, MOST_HEADER_BYTES);
    const end = start.indexOf(NEWLINE);
    const header = start.subarray(DIGEST_CHARS, end);
    if (sha256(header) === start.toString("latin1", 0, DIGEST_CHARS))
      return new Snapshot(fd, JSON.parse(header.toString()), end + 1);
    closeSync(fd);
    return undefined;
  }

  static write(path: string, head: Head, history: Extents, slices: Map<string, Buffer>): void {
    const sections: Record<string, Section> = {};
    let start = 0;
    for (const [name, bytes] of slices) {
      sections[name] = { start, length: bytes.length, sha256: sha256(bytes) };
      start += bytes.length;
    }
    const header = JSON.stringify({ head, history, sections } satisfies Header);
    replaceFile(path, [Buffer.from(`${sha256(header)}${header}\n`), ...slices.values()]);
  }

  section(name: string): Buffer {
    const section = this.header.sections[name];
    const bytes = section && readAt(this.fd, this.bodyStart + section.start, section.length);
    if (!bytes || sha256(bytes) !== section.sha256) throw new StaleCache();
    return bytes;
  }

  close(): void {
    closeSync(this.fd);
  }
}
