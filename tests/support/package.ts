import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import glob from "fast-glob";
import { REPOSITORY } from "./project.ts";

/** Copies the built package as npm would install it, with no bytecode yet. */
export function copyPackage(folder) {
  const filter = (path) => basename(path) !== "Bytecode";
  for (const path of ["dist", "roles", "templates", "SKILL.md", "package.json"])
    cpSync(join(REPOSITORY, path), join(folder, path), { recursive: true, filter });
  return folder;
}

/** The inode of each file of bytecode under a folder. It changes whenever the program finds the file of no use. */
export function savedBytecode(folder) {
  const found = glob.sync("**/Bytecode/*/*.v8*", { cwd: folder, dot: true, absolute: true, stats: true });
  return Object.fromEntries(found.map(({ path, stats }) => [path, stats.ino]));
}
