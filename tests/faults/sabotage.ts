import { rmSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";

export const DISK_CALLS = "writeSync,writeFileSync,linkSync,renameSync,unlinkSync,fdatasyncSync,fsyncSync,mkdirSync";

/** The environment in which call number `at` is killed (`kill`), fails (`error`), or is the first on a full disk (`full`). */
export function sabotage(calls, how, at, log = "") {
  const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, "saboteur.cjs"))}`;
  return { env: { NODE_OPTIONS, SABOTAGE: how, SABOTAGE_AT: String(at), SABOTAGE_CALLS: calls, SABOTAGE_LOG: log } };
}

/** The calls that a command makes when nothing goes wrong. */
export async function callsOf(project, calls, ...args) {
  const log = join(project.folder, "calls.txt");
  rmSync(log, { force: true });
  await project.ok(...args, sabotage(calls, "none", 0, log));
  return project.read(log).split("\n");
}

/** Spares each round the seconds that a dead holder's lock takes to go stale. */
export function breakLocks(project) {
  const locks = glob.sync(["**/Runtime/Locks/*", "**/Checkouts/*.lock"], {
    cwd: project.folder,
    dot: true,
    onlyDirectories: true,
    absolute: true,
  });
  for (const lock of locks) rmSync(lock, { recursive: true });
}
