import { readFileSync } from "node:fs";
import { Script } from "node:vm";

/** The build and the launcher must wrap a chunk alike, or its saved bytecode would not fit. */
export function compileChunk(path: string, cachedData?: Buffer): Script {
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(path, "utf8")}\n})`;
  return new Script(source, { filename: path, cachedData });
}
