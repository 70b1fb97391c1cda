import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, errorMessage, unanswerable } from "../failure.ts";

/** The action's result, or `undefined` where the file that it needs is not there. */
export function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Decodes as UTF-8, dropping a byte-order mark. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)));
}

/** For the engine's own caches, where anything unreadable only means starting again. */
export function readCache<T>(path: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as T;
  } catch {
    return undefined;
  }
}

const MOST_INPUT_BYTES = 512 * 1024 * 1024;

/** A file that the user names, or standard input for `-`. */
export function readInput(path: string): string {
  try {
    if (path === "-" || statSync(path).size <= MOST_INPUT_BYTES) {
      return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path === "-" ? 0 : path));
    }
  } catch (error) {
    throw unanswerable(
      "unreadable-file",
      `Cannot read ${path}: ${errorMessage(error)}`,
      "Name a text file saved as UTF-8.",
    );
  }
  throw unanswerable("limit-input-file", `${path} is over the limit of 512 MiB for an input file.`, "Split it.");
}

/** The path with links followed as far as it exists, since hosts and git may name one folder in two ways. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path));
}

export function listNames(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? [];
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export function withFile<T>(path: string, flags: string | number, action: (fd: number) => T): T {
  const fd = openSync(path, flags);
  try {
    return action(fd);
  } finally {
    closeSync(fd);
  }
}

/** Up to `length` bytes from `position`; fewer where the file ends first. */
export function readAt(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, fstatSync(fd).size - position)));
  let filled = 0;
  for (let read = 1; read > 0 && filled < buffer.length; filled += read) {
    read = readSync(fd, buffer, filled, buffer.length - filled, position + filled);
  }
  return buffer.subarray(0, filled);
}

export function readRange(path: string, position: number, length = Infinity): Buffer {
  return unlessMissing(() => withFile(path, "r", (fd) => readAt(fd, position, length))) ?? Buffer.alloc(0);
}
