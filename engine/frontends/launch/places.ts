import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { SOCKET_VARIABLE } from "../../project/supervision.ts";
import { BYTECODE } from "../../system/package.ts";

export interface Folder {
  path: string;
  /** The folder above it that is there already, and says whose it is. */
  within: string;
  /** For the folders that have to be made. */
  mode: number;
}

export interface Bytecode {
  /** Names the one Node that may load it. */
  fits: string;
  /** In the order to try them. Most commands need only the first. */
  folders(): Iterable<Folder>;
}

const WRITABLE_BY_ALL = 0o002;

/**
 * Two builds of one version can differ too, as when a distribution takes over a fix, so the program's file counts.
 * V8 itself rejects bytecode that was saved under other flags. Naming them keeps each set from replacing the other's.
 */
function thisNode(): string {
  const { version, platform, arch, execPath, execArgv, env } = process;
  const { size, mtimeMs } = statSync(execPath);
  const options = [...execArgv, ...(env.NODE_OPTIONS?.split(" ") ?? [])];
  const flags = options.filter((word) => /^"?-(?!(r|-require|-import)\b)/.test(word));
  return [version, platform, arch, execPath, size, Math.floor(mtimeMs / 1000), ...flags].join(" ");
}

/** Two texts may share a name, since each saved file says in full what it fits. */
function folderName(text: string): string {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (sum * 31 + text.charCodeAt(at)) >>> 0;
  return `${process.version}-${sum.toString(36)}`;
}

/** Under `sudo`, root must neither run what the user could have written, nor leave files that the user cannot remove. */
function isOwn(folder: string): boolean {
  const { uid, mode } = statSync(folder);
  return uid === process.geteuid?.() && (mode & WRITABLE_BY_ALL) === 0;
}

function inUsersCache(name: string): Folder[] {
  const { HOME, XDG_CACHE_HOME, [SOCKET_VARIABLE]: inBox } = process.env;
  // A box's cache is handed on to other boxes. Its home goes when it ends.
  const named = !inBox && XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : undefined;
  const cache = named ?? (HOME && isAbsolute(HOME) ? `${HOME}/.cache` : undefined);
  if (!cache) return [];
  try {
    const within = existsSync(cache) ? cache : dirname(cache);
    return isOwn(within) ? [{ path: `${cache}/Teamwork/${BYTECODE}/${name}`, within, mode: 0o700 }] : [];
  } catch {
    return [];
  }
}

/**
 * Bytecode is code. It lies first in the bundle's folder, where only those who could change the bundle can change it,
 * and else in the user's cache. No box can write to either.
 */
export function findBytecode(bundle: string): Bytecode {
  const none = { fits: "", folders: () => [] };
  // Coverage is counted by code that the compiler adds.
  if (process.env.NODE_V8_COVERAGE) return none;
  try {
    const fits = thisNode();
    const beside = { path: `${bundle}/${BYTECODE}/${folderName(fits)}`, within: bundle, mode: 0o755 };
    let others: Folder[] | undefined;
    return {
      fits,
      *folders() {
        yield beside;
        others ??= inUsersCache(folderName(fits + bundle));
        yield* others;
      },
    };
  } catch {
    return none;
  }
}

export function isWritable({ within }: Folder): boolean {
  try {
    accessSync(within, constants.W_OK);
    return isOwn(within);
  } catch {
    return false;
  }
}
