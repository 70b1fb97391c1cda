import { linkSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cannotAnswer, errorCode } from "../failure.ts";
import { listNames, readRange, unlessMissing } from "../system/files/read.ts";
import { inFolderOf, removeFile, temporaryName, writeAt } from "../system/files/write.ts";
import { follows, type Head, NEWLINE } from "./record.ts";

/**
 * The conditional append, which needs no lock.
 *
 * A writer hard-links its line to a name made from the ledger's size, so only one can win each offset. Any process that
 * finds that file writes its bytes at that offset. All write the same bytes, so a writer that pauses or dies does no
 * harm. An offset is settled once the ledger has a newline after it, and only then are its pending files removed. The
 * ledger is never truncated: an unfinished line is overwritten by a longer one.
 */
export class Pending {
  constructor(
    private readonly ledger: string,
    private readonly folder: string,
  ) {}

  /** Competes for the offset after `head`, and writes the winning line there, be it this one or a rival's. */
  offer(head: Head, line: Buffer): void {
    const draft = temporaryName(join(this.folder, `At${head.size}`));
    try {
      inFolderOf(draft, () => writeFileSync(draft, line));
      // A file that power loss left unusable is passed over, not removed: two removers could each then win.
      for (let attempt = 0; ; attempt++) {
        const name = this.nameOf(head, attempt);
        if (link(draft, name)) return void this.write(head, line);
        const rival = unlessMissing(() => readFileSync(name));
        if (!rival || (follows(rival, head) && this.write(head, rival))) return;
      }
    } finally {
      removeFile(draft);
    }
  }

  /** Writes and returns the line that another writer left pending after `head`, if there is one. */
  finish(head: Head): Buffer | undefined {
    for (let attempt = 0; ; attempt++) {
      const line = unlessMissing(() => readFileSync(this.nameOf(head, attempt)));
      if (!line || (follows(line, head) && this.write(head, line))) return line;
    }
  }

  isBusy(): boolean {
    return listNames(this.folder).length > 0;
  }

  /** Removes the pending files of offsets before `size`, which must all be settled and synced. */
  sweep(size: number): void {
    for (const name of listNames(this.folder)) {
      if (Number.parseInt(name.slice("At".length), 10) < size) removeFile(join(this.folder, name));
    }
  }

  private nameOf(head: Head, attempt: number): string {
    return join(this.folder, `At${head.size}Try${attempt}`);
  }

  /** Returns whether the offset is settled. It is not if the line is too short to overwrite an unfinished one. */
  private write(head: Head, line: Buffer): boolean {
    const present = readRange(this.ledger, head.size);
    if (present.includes(NEWLINE)) return true;
    if (present.length >= line.length) return false;
    writeAt(this.ledger, head.size, line);
    return true;
  }
}

function link(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch (error) {
    const code = errorCode(error);
    // A draft is missing only after `sweep`, which means that its offset is settled.
    if (code === "EEXIST" || code === "ENOENT") return false;
    if (code !== "EPERM" && code !== "ENOTSUP") throw error;
    const hint = "Keep the project on a file system that has them, such as ext4, APFS or NTFS.";
    throw cannotAnswer("no-hard-links", "The ledger needs hard links, and this file system refuses them.", hint);
  }
}
