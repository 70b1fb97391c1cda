import { chmodSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "../text.ts";
import { replaceFile } from "./files/write.ts";

/** The folder in `dist/` that is filled as the program runs. It is no part of the package. */
export const BYTECODE = "Bytecode";

/** A file that ships in this package, whether the code runs from `dist/` or from source. */
export function packageFile(...parts: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "templates")) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, ...parts);
}

/** The script that makes Node start this same engine. */
export function engineEntry(): string {
  return packageFile("dist", "teamwork.cjs");
}

/** Puts a `teamwork` in the folder that is this very engine, whatever else is installed. */
export function writeLauncher(folder: string): void {
  const path = join(folder, "teamwork");
  replaceFile(path, `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(engineEntry())} "$@"\n`);
  chmodSync(path, 0o755);
}
