import { isUtf8 } from "node:buffer";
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
import { cannotAnswer, errorCode, errorMessage } from "../../failure.ts";
import { LIMITS, type Limit } from "../../limits.ts";
import { oneLine } from "../../text.ts";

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

const PIPE_BYTES = 64 * 1024;

/** All that is left to read, unless that is more than `most` bytes. A pipe or a device has no size, and may never end. */
function readUpTo(fd: number, most: number): Buffer | undefined {
  const { size } = fstatSync(fd);
  const chunks: Buffer[] = [];
  for (let total = 0; size <= most && total <= most; ) {
    const chunk = Buffer.allocUnsafe(Math.min(total || size || PIPE_BYTES, most - total) + 1);
    let filled = 0;
    for (let read = 1; read > 0 && filled < chunk.length; filled += read)
      read = readSync(fd, chunk, filled, chunk.length - filled, null);
    chunks.push(chunk.subarray(0, filled));
    if (filled < chunk.length) return total === 0 ? chunks[0] : Buffer.concat(chunks);
    total += filled;
  }
  return undefined;
}

function readNamed(path: string, { most }: Limit): Buffer | undefined {
  return path === "-" ? readUpTo(0, most) : withFile(path, "r", (fd) => readUpTo(fd, most));
}

function nameOf(path: string): string {
  return path === "-" ? "Standard input" : oneLine(path, 4096);
}

function tooLong(path: string, { over }: Limit): Error {
  return cannotAnswer("limit-input-file", `${nameOf(path)} is ${over}.`, "Shorten it, or split it.");
}

/** A file, or standard input for `-`; undefined where there is no such file. */
export function readBytes(path: string, limit: Limit): Buffer | undefined {
  return unlessMissing(() => {
    const bytes = readNamed(path, limit);
    if (!bytes) throw tooLong(path, limit);
    return bytes;
  });
}

/** A text file that the user names, or standard input for `-`, less any byte-order mark. `given` is its content, where that is in hand. */
export function readInput(path: string, limit: Limit = LIMITS.file, given?: Buffer): string {
  let bytes = given;
  try {
    bytes ??= readNamed(path, limit);
  } catch (error) {
    const message = `Cannot read ${nameOf(path)}: ${oneLine(errorMessage(error), 300)}`;
    throw cannotAnswer("unreadable-file", message, "Name a text file saved as UTF-8.");
  }
  if (!bytes || bytes.length > limit.most) throw tooLong(path, limit);
  if (!isUtf8(bytes)) throw cannotAnswer("unreadable-file", `${nameOf(path)} is not UTF-8 text.`, "Save it as UTF-8.");
  const text = bytes.toString();
  return text.startsWith("\ufeff") ? text.slice(1) : text;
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
