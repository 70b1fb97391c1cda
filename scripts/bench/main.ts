import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { importing } from "./import.ts";
import { memoryAndMessages } from "./protocol.ts";
import { againstPeer, withHistory } from "./tasks.ts";
import { acrossShapes, underLoad } from "./width.ts";

const SUITES: Record<string, (folder: string) => void | Promise<void>> = {
  peer: againstPeer,
  history: withHistory,
  protocol: memoryAndMessages,
  shapes: acrossShapes,
  load: underLoad,
  import: importing,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const folder = mkdtempSync(join(tmpdir(), "teamwork-bench-"));
console.log(`${cpus().length} cores (${cpus()[0]?.model}), ${process.platform}, Node ${process.version}`);
try {
  for (const name of chosen) {
    const suite = SUITES[name];
    if (!suite) throw new Error(`There is no suite ${name}; the suites are ${Object.keys(SUITES).join(", ")}.`);
    await suite(folder);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
