import { closeSync, constants, existsSync, openSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findHost } from "../../../engine/agents/hosts/find.ts";
import { startLane } from "../../../engine/agents/lanes/process.ts";
import { CLI } from "../../support/project.ts";

/** The spec of a lane with no box, as a supervisor would make it. */
export function laneSpec(project, changes = {}) {
  const binFolder = join(project.folder, "bin");
  project.write(join(binFolder, "teamwork"), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, { mode: 0o755 });
  return {
    cwd: project.root,
    packet: "Do the task.",
    env: { TEAMWORK_AGENT: "ceo" },
    binFolder,
    scratch: join(project.folder, "scratch"),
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

/** Puts a shell script on the PATH under a program's name. */
export function standIn(project, name, script = "", mode = 0o755) {
  project.write(join(project.folder, "host", name), `#!/bin/sh\n${script}\n`, { mode });
  project.env.PATH = join(project.folder, "host") + delimiter + project.env.PATH;
}

/** `beat.cjs` ignores SIGTERM and holds the named pipe `pulse` open. `stray.cjs` starts it in a session of its own. */
export const STRAY = {
  "beat.cjs": `const fs = require("node:fs");
process.on("SIGTERM", () => {});
require("node:child_process").execSync("mkfifo pulse");
fs.openSync("pulse", "r+");
fs.writeFileSync("beat", "");
setTimeout(process.exit, 60000);
`,
  "stray.cjs": `require("node:child_process").spawn(process.execPath, ["beat.cjs"], { detached: true, stdio: "ignore" });
`,
};

/** How many strays have started in a folder. */
export function beats(folder) {
  return Number(existsSync(join(folder, "beat")));
}

/** A pipe that no process holds cannot be opened for writing. Unlike a process id, that holds for a box too. */
export function isBeating(folder) {
  try {
    closeSync(openSync(join(folder, "pulse"), constants.O_WRONLY | constants.O_NONBLOCK));
    return true;
  } catch (error) {
    if (error.code === "ENXIO") return false;
    throw error;
  }
}
