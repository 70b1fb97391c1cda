import { existsSync, readFileSync } from "node:fs";
import { compileChunk } from "./chunk.ts";

/**
 * The program's entry. It loads the bundle's chunks with the bytecode that the build saved beside each, which takes
 * about a third off a command's time. V8 ignores bytecode from another version of itself, and compiles as usual.
 */
const loaded = new Map<string, { exports: object }>();

function load(name: string): object {
  if (!name.startsWith("./")) return require(name);
  let module = loaded.get(name);
  if (!module) {
    module = { exports: {} };
    loaded.set(name, module);
    const path = __dirname + name.slice(1);
    const bytecode = existsSync(`${path}.v8`) ? readFileSync(`${path}.v8`) : undefined;
    compileChunk(path, bytecode).runInThisContext()(module.exports, load, module, path, __dirname);
  }
  return module.exports;
}

const isHook = /^hook( --host[ =][\w-]+)?$/.test(process.argv.slice(2).join(" "));
load(isHook ? "./hook-entry.cjs" : "./main.cjs");
