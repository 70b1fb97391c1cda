import { isUtf8 } from "node:buffer";
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { setImmediate as pause } from "node:timers/promises";

/** An install may name its own checkout, as a virtual environment's scripts, an editable install and pnpm's shims do. */

const FILES_BETWEEN_PAUSES = 200;

/**
 * The ends of the checkout's path and of its package cache's in a sandbox. They are the same in a URL or a quoted
 * word, where the whole path need not be.
 */
function namesOf(checkout: string): string[] {
  const root = dirname(dirname(checkout));
  return [basename(root), "Caches/Own"].map((parent) => `${parent}/${relative(root, checkout)}`);
}

interface Survey {
  files: number;
  /** The text files and links that name the checkout. */
  naming: string[];
  /** False where a binary file names it, which cannot be rewritten. */
  isMovable: boolean;
}

export async function surveyInstall(checkout: string, paths: readonly string[]): Promise<Survey> {
  const names = namesOf(checkout);
  const survey: Survey = { files: 0, naming: [], isMovable: true };
  const pending = paths.map((path) => path.replace(/\/$/, ""));
  for (let path = pending.pop(); path !== undefined && survey.isMovable; path = pending.pop()) {
    const full = join(checkout, path);
    const stat = lstatSync(full);
    if (stat.isDirectory()) for (const name of readdirSync(full)) pending.push(`${path}/${name}`);
    // Python corrects the source's path in its bytecode as it loads that.
    if (!(stat.isFile() || stat.isSymbolicLink()) || /__pycache__\/[^/]+\.pyc$/.test(path)) continue;
    // Locks need their heartbeat meanwhile.
    if (++survey.files % FILES_BETWEEN_PAUSES === 0) await pause();
    const content = stat.isFile() ? readFileSync(full) : readlinkSync(full, "buffer");
    if (!names.some((name) => content.includes(name))) continue;
    survey.naming.push(path);
    survey.isMovable = isUtf8(content) && !content.includes(0);
  }
  return survey;
}

/** In a copy of what was installed in one checkout, names another instead. */
export function relocate(copy: string, naming: readonly string[], from: string, to: string): void {
  const wanted = namesOf(to);
  const renamed = (text: string): string =>
    namesOf(from).reduce((sofar, name, at) => sofar.replaceAll(name, () => wanted[at] ?? name), text);
  for (const path of naming.map((each) => join(copy, each))) {
    const stat = lstatSync(path);
    const text = renamed(stat.isFile() ? readFileSync(path, "utf8") : readlinkSync(path));
    // It is replaced, since it may be read-only or have a second name.
    rmSync(path);
    if (stat.isFile()) {
      writeFileSync(path, text);
      chmodSync(path, stat.mode);
    } else symlinkSync(text, path);
    // Bytecode passes for current if its source has the same size and was written in the same second.
    if (path.endsWith(".py")) rmSync(join(dirname(path), "__pycache__"), { recursive: true, force: true });
  }
}
