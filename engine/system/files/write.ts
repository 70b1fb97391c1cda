import {
  constants,
  fchmodSync,
  fdatasyncSync,
  fsyncSync,
  mkdirSync,
  renameSync,
  unlinkSync,
  writeSync,
  writevSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { unlessMissing, withFile } from "./read.ts";

/** Runs the action, and again after making the folder of `path` where that was missing. */
export function inFolderOf(path: string, action: () => void): void {
  const done = unlessMissing(() => {
    action();
    return true;
  });
  if (done) return;
  mkdirSync(dirname(path), { recursive: true });
  action();
}

function writeAll(fd: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/** Writes in place without cutting the file, so writers of the same bytes cannot disturb each other. */
export function writeAt(path: string, position: number, bytes: Uint8Array, { sync = false } = {}): void {
  inFolderOf(path, () =>
    withFile(path, constants.O_WRONLY | constants.O_CREAT, (fd) => {
      writeAll(fd, bytes, position);
      if (sync) fdatasyncSync(fd);
    }),
  );
}

export function temporaryName(path: string): string {
  return `${path}.${Math.random().toString(36).slice(2)}.tmp`;
}

/** Readers see the old content or the new, never a part. */
export function replaceFile(
  path: string,
  content: string | readonly Uint8Array[],
  { sync = false, secret = false } = {},
): void {
  const temporary = temporaryName(path);
  try {
    inFolderOf(path, () =>
      withFile(temporary, "wx", (fd) => {
        if (secret) fchmodSync(fd, 0o600);
        const parts = typeof content === "string" ? [Buffer.from(content)] : content;
        // In one call, so that a power cut can end the file only at a disk block. A full disk shows in the second.
        const written = writevSync(fd, parts);
        if (written < parts.reduce((sum, { length }) => sum + length, 0))
          writeAll(fd, Buffer.concat(parts).subarray(written), written);
        if (sync) fdatasyncSync(fd);
      }),
    );
    renameSync(temporary, path);
  } catch (error) {
    removeFile(temporary);
    throw error;
  }
  if (sync) syncFolder(dirname(path));
}

export function removeFile(path: string): void {
  unlessMissing(() => unlinkSync(path));
}

/** Loading it takes a millisecond, and every command loads this file. */
const promises = () => import("node:fs/promises");

async function unlock(folder: string): Promise<void> {
  const { chmod, lstat, readdir } = await promises();
  const stat = await lstat(folder);
  if (!stat.isDirectory()) return;
  await chmod(folder, stat.mode | 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (entry.isDirectory()) await unlock(join(folder, entry.name));
}

/** For work on a folder that the project's commands have used, which may have left read-only folders in it. */
export function withAccessTo<T>(folder: string, action: () => Promise<T>): Promise<T> {
  return action().catch(async (error) => {
    await unlock(folder).catch(() => Promise.reject(error));
    return action();
  });
}

export async function removeTree(folder: string): Promise<void> {
  const { rm } = await promises();
  await withAccessTo(folder, () => rm(folder, { recursive: true, force: true, maxRetries: 2 }));
}

/** Makes a new name in the folder durable. The folders above may be new too, or may not be ours to open. */
export function syncFolder(folder: string): void {
  withFile(folder, "r", fsyncSync);
  if (dirname(folder) !== folder) bestEffort(() => syncFolder(dirname(folder)));
}

/** For writes that only save later work: a full disk or a read-only sandbox must not fail the command. */
export function bestEffort(action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
  }
}
