import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listNames, unlessMissing } from "../system/files/read.ts";
import { inFolderOf, removeFile } from "../system/files/write.ts";
import { EMPTY, type Head } from "./record.ts";

/**
 * The last head that was acknowledged, which shows when whole lines are cut from the ledger. It is the name of an
 * empty file: a rename succeeds only from the name that was seen, so a slow writer cannot move it back.
 */
export function knownHead(folder: string): Head {
  return marks(folder)[0] ?? EMPTY;
}

export function advanceKnownHead(folder: string, head: Head): void {
  const path = join(folder, `Seq${head.seq}Size${head.size}Hash${head.hash}`);
  for (;;) {
    const [latest, ...older] = marks(folder);
    for (const mark of older) removeFile(mark.path);
    if (!latest) inFolderOf(path, () => writeFileSync(path, ""));
    if (!latest || latest.seq >= head.seq || unlessMissing(() => [renameSync(latest.path, path)])) return;
  }
}

function marks(folder: string): (Head & { path: string })[] {
  return listNames(folder)
    .flatMap((name) => {
      const [, seq, size, hash] = /^Seq(\d+)Size(\d+)Hash([\da-f]{64})$/.exec(name) ?? [];
      return hash ? { seq: Number(seq), size: Number(size), hash, path: join(folder, name) } : [];
    })
    .sort((a, b) => b.seq - a.seq);
}
