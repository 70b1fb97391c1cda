import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { laneScript } from "../../support/lane-script.ts";

export const until = (isSo) => vi.waitUntil(isSo, { timeout: 150_000, interval: 250 });

/** A process and all that it has started. */
function family(pid) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number));
  const found = [pid];
  for (const parent of found) found.push(...rows.flatMap(([child, of]) => (of === parent ? child : [])));
  return found;
}

/** A command and its processes, which can die or be suspended at once, as with their machine. */
export function startWhole(project, { onTestFinished }, ...args) {
  const { child, done } = project.start(...args);
  const signal = (name, { butFirst = false } = {}) => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    for (const pid of family(child.pid).slice(Number(butFirst))) {
      try {
        process.kill(pid, name);
      } catch {
        // It has just ended.
      }
    }
  };
  onTestFinished(() => signal("SIGKILL"));
  return {
    done,
    signal,
    async die() {
      signal("SIGSTOP");
      signal("SIGKILL");
      await done;
    },
  };
}

/**
 * Makes a clone a machine whose lanes run a script. In that, `reach NAME` tells the test how far it has come, and
 * `await NAME` waits for `note(NAME)`. What the person is told is in `told()`.
 */
export function machine(project, context, lanes = {}) {
  const file = (name) => join(project.home, name);
  const text = (path) => (existsSync(path) ? project.read(path) : "");
  const steps = `reach() { touch "$HOME/$1"; }; await() { until [ -e "$HOME/$1" ]; do sleep 0.2; done; }`;
  project.write(file("lane.sh"), `task=$TEAMWORK_TASK packet=$(cat)\n${steps}\n${laneScript(lanes, "ls README.md")}`);
  project.configure({ NotifyCommand: `cat >> '${file("told")}'` });
  const said = () => text(project.tree("Runtime/Logs/Supervisor.log"));
  context.onTestFailed(() => console.log(said()));
  const host = ["--lane-command", `sh '${file("lane.sh")}'`];
  return Object.assign(project, {
    said,
    host,
    told: () => text(file("told")),
    note: (name) => project.write(file(name), ""),
    reaches: (name) => until(() => existsSync(file(name))),
    async supervise(agents) {
      const supervisor = startWhole(project, context, "run", "--stay", "--agents", agents, ...host);
      await until(() => project.events("supervisor.started").length > 0 && said() !== "");
      return supervisor;
    },
  });
}
