import { writeSync } from "node:fs";
import type { Script } from "node:vm";
import { Exit } from "../../failure.ts";
import { objectionToRuntime } from "../../system/runtime.ts";
import { Chunk } from "./chunk.ts";
import { type Bytecode, findBytecode, isWritable } from "./places.ts";

/**
 * The program's entry. It loads the bundle's chunks with their saved bytecode, which takes about a third off a
 * command's time. It must get as far as its refusal on any Node, so it is built for an old one.
 */
const args = process.argv.slice(2);

function compile(chunk: Chunk, { folders }: Bytecode): Script {
  const saved = chunk.fromSaved(folders());
  if (saved) return saved;
  const writable = [...folders()].filter(isWritable);
  if (writable.length === 0) return chunk.compile();
  const { compileAndSave }: typeof import("./save.ts") = require(`${__dirname}/save-bytecode.cjs`);
  return compileAndSave(chunk, writable);
}

function start(): void {
  const bytecode = findBytecode(__dirname);
  const loaded = new Map<string, { exports: object }>();
  function load(name: string): object {
    if (!name.startsWith("./")) return require(name);
    let module = loaded.get(name);
    if (!module) {
      module = { exports: {} };
      loaded.set(name, module);
      const chunk = new Chunk(__dirname, name.slice(2), bytecode.fits);
      compile(chunk, bytecode).runInThisContext()(module.exports, load, module, chunk.path, __dirname);
    }
    return module.exports;
  }
  // With nothing left to do, Node would still take its heap apart.
  process.on("beforeExit", () => process.exit());
  load(/^hook( --host[ =][\w-]+)?$/.test(args.join(" ")) ? "./hook-entry.cjs" : "./main.cjs");
}

const error = objectionToRuntime(process.platform, process.versions.node);
if (!error) start();
else {
  if (args.includes("--json")) writeSync(1, `${JSON.stringify({ error })}\n`);
  else writeSync(2, `${error.message}\n${error.hint}\n`);
  // A host takes a hook's exit 2 as a veto, and would refuse every tool call.
  process.exitCode = args[0] === "hook" ? Exit.no : Exit.unanswered;
}
