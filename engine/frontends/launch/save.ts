import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Script } from "node:vm";
import { temporaryName } from "../../system/files/write.ts";
import type { Chunk } from "./chunk.ts";
import type { Folder } from "./places.ts";

const FOLDERS_KEPT = 6;

function removeOldest(parent: string): void {
  const names = readdirSync(parent).filter((name) => /^v\d+\.\d+\.\d+-/.test(name));
  const folders = names.map((name) => ({ name, written: statSync(join(parent, name)).mtimeMs }));
  for (const { name } of folders.sort((a, b) => b.written - a.written).slice(FOLDERS_KEPT))
    rmSync(join(parent, name), { recursive: true, force: true });
}

/** The modes here and below keep others from writing, whatever the umask. */
function makeFolder({ path, mode }: Folder): void {
  if (mkdirSync(path, { recursive: true, mode }) === undefined) return;
  removeOldest(dirname(path));
  // The package may lie in a repository, which must stay clean.
  writeFileSync(join(path, ".gitignore"), "*\n", { mode: 0o644 });
}

/** It is not synced, since a reader notices any damage. */
function save(path: string, content: Buffer): void {
  const temporary = temporaryName(path);
  try {
    writeFileSync(temporary, content, { flag: "wx", mode: 0o644 });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Compiles every function, so that the bytecode serves every command, and saves it in the first folder that takes it. */
export function compileAndSave(chunk: Chunk, folders: readonly Folder[]): Script {
  setFlagsFromString("--no-lazy");
  const script = chunk.compile();
  // Bytecode is accepted only under the flags that it was saved with.
  setFlagsFromString("--lazy");
  for (const folder of folders) {
    try {
      makeFolder(folder);
      save(chunk.savedIn(folder), chunk.toSave(script.createCachedData()));
      break;
    } catch {
      // A full disk, or another process that clears the folder away, only makes the next start slower.
    }
  }
  return script;
}
