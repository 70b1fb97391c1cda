import { fdatasyncSync, statSync, watch } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { sha256 } from "../digest.ts";
import { readRange, sizeOf, withFile } from "../system/files/read.ts";
import { bestEffort, replaceFile, syncFolder, writeAt } from "../system/files/write.ts";
import { sleep } from "../system/sleep.ts";
import type { TeamEvent } from "../team/events.ts";
import { short } from "../text.ts";
import { type Batch, chainHolds, lastRecords, readChain } from "./chain.ts";
import { advanceKnownHead, knownHead } from "./known-head.ts";
import { Pending } from "./pending.ts";
import { EMPTY, follows, type Head, headAfter, LedgerDamage, type LedgerRecord, NEWLINE } from "./record.ts";
import type { Store } from "./store.ts";

export interface LedgerPaths {
  ledger: string;
  /** The second copy, inside git's directory, where `git clean` cannot reach it. */
  ledgerCopy: string;
  pending: string;
  knownHead: string;
  setAside: string;
  /** The ledger file's inode, size and change time when the engine last wrote or checked it. */
  ledgerStamp: string;
}

/** Ends the name of a copy that was set aside for holding other records than the ledger. */
export const DIVERGED = ".diverged";

const CHUNK_BYTES = 256 * 1024;
const STAMP_BYTES = 96;

export class FileStore implements Store {
  readonly file: string;
  private readonly pending: Pending;

  constructor(private readonly paths: LedgerPaths) {
    this.file = paths.ledger;
    this.pending = new Pending(paths.ledger, paths.pending);
  }

  async *read(after: Head): AsyncGenerator<Batch> {
    // The known head and the copy are never ahead of the ledger. Reading them first avoids a false alarm during a
    // write.
    const known = knownHead(this.paths.knownHead);
    let copied = 0;
    bestEffort(() => {
      copied = sizeOf(this.paths.ledgerCopy);
    });
    let head = after;
    for (const batch of readChain(this.paths.ledger, after)) {
      head = batch.head;
      yield batch;
    }
    if (head.size < known.size && !this.completion(head, known)) {
      throw cutShort(head, `record ${known.seq} was written`);
    }
    if (known.seq > 0 && head.size >= known.size && !chainHolds(this.paths.ledger, known)) {
      const message = `Ledger line ${known.seq} is not the record that was written there: history was rewritten.`;
      throw new LedgerDamage("ledger-rewritten", message);
    }
    if (copied > Math.max(head.size, known.size) && follows(this.copiedLine(head), head) && !this.completion(head)) {
      throw cutShort(head, "its copy in git's directory goes on");
    }
  }

  async last(head: Head, count: number): Promise<LedgerRecord[]> {
    return lastRecords(this.paths.ledger, head, count);
  }

  async holds(head: Head): Promise<boolean> {
    return chainHolds(this.paths.ledger, head);
  }

  async requireUntouched(): Promise<void> {
    // A writer updates the stamp before it removes its pending file, so while one exists the stamp may only be late.
    for (let waits = 0; ; waits++) {
      const busy = this.pending.isBusy();
      if (this.stamp().equals(readRange(this.paths.ledgerStamp, 0))) return;
      if (waits >= (busy || this.pending.isBusy() ? 20 : 1)) break;
      await sleep(5);
    }
    const stamp = this.stamp();
    for await (const _ of this.read(EMPTY));
    bestEffort(() => writeAt(this.paths.ledgerStamp, 0, stamp));
  }

  async repair(head: Head): Promise<TeamEvent[]> {
    this.resync(head);
    const unfinished = readRange(this.paths.ledger, head.size);
    if (unfinished.includes(NEWLINE)) return [];
    const bytes = unfinished.length;
    const whole = this.pending.finish(head) ?? this.completion(head);
    if (whole)
      return (await this.append(head, whole)) && bytes > 0 ? [{ type: "ledger.repaired", how: "finished", bytes }] : [];
    if (bytes === 0 || sizeOf(this.paths.ledger) !== head.size + bytes) return [];

    const kept = join(this.paths.setAside, `UnfinishedLine${head.seq + 1}-${short(sha256(unfinished))}.txt`);
    replaceFile(kept, [unfinished], { sync: true });
    const keptAt = relative(dirname(this.paths.ledger), kept);
    // The padding makes this record longer than the line that it is written over.
    return [{ type: "ledger.repaired", how: "set-aside", bytes, keptAt, padding: " ".repeat(bytes) }];
  }

  async append(after: Head, line: Buffer): Promise<boolean> {
    const { ledger } = this.paths;
    this.pending.offer(after, line);
    if (!readRange(ledger, after.size, line.length).equals(line)) return false;
    this.acknowledge(after, headAfter(after, line));
    return true;
  }

  /**
   * Records past the known head may not be on the disk: their writer died before its sync, or the sync failed. They are
   * written again, because after a failed sync Linux counts the pages as saved, and no later sync would save them.
   */
  private resync(head: Head): void {
    const { ledger } = this.paths;
    const known = knownHead(this.paths.knownHead);
    if (known.size >= head.size) return;
    for (let at = known.size; at < head.size; at += CHUNK_BYTES)
      writeAt(ledger, at, readRange(ledger, at, Math.min(CHUNK_BYTES, head.size - at)));
    this.acknowledge(known, head);
  }

  private acknowledge(after: Head, head: Head): void {
    withFile(this.paths.ledger, "r+", fdatasyncSync);
    if (after.seq === 0) syncFolder(dirname(this.paths.ledger));
    // The record is durable, so nothing below may turn the answer into a failure. The next writer catches up.
    bestEffort(() => advanceKnownHead(this.paths.knownHead, head));
    bestEffort(() => this.copyUpTo(head));
    bestEffort(() => this.markTouched());
    bestEffort(() => this.pending.sweep(head.size));
  }

  now(): number {
    return Date.now();
  }

  /** The folder is watched, since a restore replaces the file. */
  watch(onChange: () => void): () => void {
    const { ledger } = this.paths;
    const watcher = watch(dirname(ledger), (_, name) => name === basename(ledger) && onChange());
    watcher.on("error", () => {}).unref();
    return () => watcher.close();
  }

  close(): void {}

  /** Updates the stamp, so that the engine's own write is not taken for tampering. */
  markTouched(): void {
    writeAt(this.paths.ledgerStamp, 0, this.stamp());
  }

  /** The copy is synced before each new chunk, so only its last can hold the zeros that a power cut leaves. */
  copyUpTo(head: Head): void {
    const { ledger, ledgerCopy } = this.paths;
    const lastChunk = Math.max(0, Math.ceil(sizeOf(ledgerCopy) / CHUNK_BYTES) - 1) * CHUNK_BYTES;
    const unsynced = readRange(ledgerCopy, lastChunk);
    const hole = unsynced.indexOf(0);
    for (let at = lastChunk + (hole < 0 ? unsynced.length : hole), end = at; at < head.size; at = end) {
      if (at > 0 && at % CHUNK_BYTES === 0) withFile(ledgerCopy, "r+", fdatasyncSync);
      end = Math.min(head.size, at - (at % CHUNK_BYTES) + CHUNK_BYTES);
      writeAt(ledgerCopy, at, readRange(ledger, at, end - at));
    }
    if (!chainHolds(ledgerCopy, head) && chainHolds(ledger, head)) {
      // The copy holds something else here. It is kept, since it may be the only trace of what was tampered with.
      replaceFile(`${ledgerCopy}.${short(head.hash)}${DIVERGED}`, [readRange(ledgerCopy, 0)], { sync: true });
      replaceFile(ledgerCopy, [readRange(ledger, 0, head.size)], { sync: true });
    }
  }

  /** The change time is in it because, unlike the modification time, no tool can set it back. */
  private stamp(): Buffer {
    const stat = statSync(this.paths.ledger, { bigint: true, throwIfNoEntry: false });
    return Buffer.from(`${stat?.ino} ${stat?.size} ${stat?.ctimeNs}`.padEnd(STAMP_BYTES));
  }

  private copiedLine(head: Head): Buffer {
    const rest = readRange(this.paths.ledgerCopy, head.size);
    return rest.subarray(0, rest.indexOf(NEWLINE) + 1);
  }

  /** The whole line that completes an unfinished last line, if that is certain and no later record is missing. */
  private completion(head: Head, known?: Head): Buffer | undefined {
    const start = readRange(this.paths.ledger, head.size);
    if (start.length === 0) return undefined;
    return [Buffer.concat([start, Buffer.from("\n")]), this.copiedLine(head)].find(
      (line) =>
        line.subarray(0, start.length).equals(start) &&
        head.size + line.length >= (known?.size ?? 0) &&
        follows(line, head),
    );
  }
}

function cutShort({ seq }: Head, evidence: string): LedgerDamage {
  return new LedgerDamage("ledger-cut", `The ledger ends at record ${seq}, but ${evidence}.`);
}
