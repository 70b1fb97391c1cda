import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { replaceFile } from "../../system/files/write.ts";
import { compileChunk } from "./chunk.ts";

/** Compiles every function of the chunks, and saves the bytecode for `launch.ts`. It fits only this version of Node. */
export function saveBytecode(paths: readonly string[]): void {
  for (const path of paths) {
    setFlagsFromString("--no-lazy");
    const script = compileChunk(path);
    // Bytecode is accepted only under the flags that it was saved with.
    setFlagsFromString("--lazy");
    replaceFile(`${path}.v8`, [script.createCachedData()]);
  }
}

export function chunksIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) =>
    name.endsWith(".v8") ? join(folder, name.slice(0, -".v8".length)) : [],
  );
}
