import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { briefs } from "./briefs.ts";
import { warmCheckouts } from "./checkouts.ts";
import { everyCommand } from "./every.ts";
import { inHosts } from "./hosts.ts";
import { importing } from "./import.ts";
import { onPostgres } from "./postgres.ts";
import { memoryAndMessages } from "./protocol.ts";
import { inSandbox } from "./sandbox.ts";
import { supervising } from "./supervisor.ts";
import { againstPeer, withHistory } from "./tasks.ts";
import { inBrowser } from "./web.ts";
import { acrossShapes, underLoad } from "./width.ts";
import { workflowTransitions } from "./workflows.ts";

const SUITES: Record<string, (folder: string) => void | Promise<void>> = {
  briefs,
  checkouts: warmCheckouts,
  peer: againstPeer,
  history: withHistory,
  protocol: memoryAndMessages,
  shapes: acrossShapes,
  every: everyCommand,
  load: underLoad,
  supervisor: supervising,
  sandbox: inSandbox,
  hosts: inHosts,
  workflows: workflowTransitions,
  web: inBrowser,
  import: importing,
  postgres: onPostgres,
};

async function runSuite(name: string, folder: string): Promise<void> {
  const suite = SUITES[name];
  if (!suite) throw new Error(`There is no suite ${name}; the suites are ${Object.keys(SUITES).join(", ")}.`);
  await suite(folder);
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const { BENCH_SUITE, BENCH_FOLDER } = process.env;
if (BENCH_SUITE && BENCH_FOLDER) await runSuite(BENCH_SUITE, BENCH_FOLDER);
else {
  console.log(`${cpus().length} cores (${cpus()[0]?.model}), ${process.platform}, Node ${process.version}`);
  // Each in a fresh process: starting a child costs more the larger its parent has grown, which flatters a ratio.
  for (const name of chosen) {
    const args = [...process.execArgv, ...process.argv.slice(1, 2)];
    const folder = mkdtempSync(join(tmpdir(), "teamwork-bench-"));
    const env = { ...process.env, BENCH_SUITE: name, BENCH_FOLDER: folder, XDG_STATE_HOME: join(folder, "state") };
    try {
      execFileSync(process.execPath, args, { stdio: "inherit", env });
    } finally {
      // Git may still be packing objects in the background.
      await rm(folder, { recursive: true, force: true, maxRetries: 10 });
    }
  }
}
