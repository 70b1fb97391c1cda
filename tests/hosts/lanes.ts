import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findHost } from "../../engine/hosts/find.ts";
import { startLane } from "../../engine/hosts/lane.ts";
import { CLI } from "../support/project.ts";

/** A lane's spec, as a supervisor would make it. A task gives the lane its worktree and its owner's name. */
export function laneSpec(project, { task, agent = task?.owner ?? "ceo", ...changes } = {}) {
  const binFolder = join(project.folder, "bin");
  project.write(join(binFolder, "teamwork"), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, { mode: 0o755 });
  return {
    cwd: task?.worktree ?? project.root,
    packet: "Do the task.",
    env: { TEAMWORK_AGENT: agent },
    binFolder,
    scratch: join(project.folder, "scratch"),
    writable: task ? [project.tree()] : [],
    gitDir: join(project.root, ".git"),
    mayEdit: true,
    commands: [],
    logPath: join(project.folder, "lane.log"),
    timeoutMs: 90_000,
    ...changes,
  };
}

export function lane(project, name, options) {
  return startLane(findHost(name, project.env), laneSpec(project, options));
}

export function logOf(project) {
  return project.read(join(project.folder, "lane.log"));
}

/** Starts a child that ignores SIGTERM in a session of its own, which appends to the file `beat` while it lives. */
export const STRAY = {
  "stray.cjs": `const { spawn } = require("node:child_process");
const beat = "process.on('SIGTERM', () => {}); setInterval(() => fs.appendFileSync('beat', '.'), 20); setTimeout(process.exit, 60000)";
spawn(process.execPath, ["-e", beat], { detached: true, stdio: "ignore" });
`,
};

export function beats(folder) {
  return existsSync(join(folder, "beat")) ? readFileSync(join(folder, "beat")).length : 0;
}

export async function isBeating(folder) {
  const before = beats(folder);
  await new Promise((resolve) => setTimeout(resolve, 400));
  return beats(folder) > before;
}
