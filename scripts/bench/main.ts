import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { everyCommand } from "./every.ts";
import { inHosts } from "./hosts.ts";
import { importing } from "./import.ts";
import { onPostgres } from "./postgres.ts";
import { memoryAndMessages } from "./protocol.ts";
import { supervising } from "./supervisor.ts";
import { againstPeer, withHistory } from "./tasks.ts";
import { inBrowser } from "./web.ts";
import { acrossShapes, underLoad } from "./width.ts";
import { workflowTransitions } from "./workflows.ts";

const SUITES: Record<string, (folder: string) => void | Promise<void>> = {
  peer: againstPeer,
  history: withHistory,
  protocol: memoryAndMessages,
  shapes: acrossShapes,
  every: everyCommand,
  load: underLoad,
  supervisor: supervising,
  hosts: inHosts,
  workflows: workflowTransitions,
  web: inBrowser,
  import: importing,
  postgres: onPostgres,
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
