import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { laneScript } from "../support/lane-script.ts";
import { team } from "../support/project.ts";

/** The backend of macOS runs on Linux too, and takes the same tests, unless `BACKENDS` leaves it out. */
export const BACKENDS =
  process.env.BACKENDS?.split(",") ?? (process.platform === "darwin" ? ["srt"] : ["bubblewrap", "srt"]);

/** A box has no way out but its output, so `see NAME COMMAND` prints what the command gave on one line. */
const STEPS = `
see() { name=$1; shift; seen=$(eval "$*" 2>&1); echo "SEEN $name $? $(printf %s "$seen" | tr '\\n' ' ')"; }
`;

/** Gives a project a bash script as its lane, in a real box. `lanes` may be a function of the project. */
export function inBoxes(project, backend, lanes = {}) {
  const script = join(project.folder, "lane.sh");
  if (backend === "srt") project.env.TEAMWORK_SANDBOX = "srt";
  delete project.env.npm_config_update_notifier;
  onTestFinished(() => project.run("down"));
  const logs = () => {
    const folder = project.tree("Runtime/Logs");
    return readdirSync(folder)
      .map((name) => `--- ${name}\n${project.read(join(folder, name))}`)
      .join("");
  };
  const flags = (sandbox = "on") => ["--lane-command", `bash '${script}'`, "--sandbox", sandbox];
  const boxed = Object.assign(project, {
    logs,
    flags,
    lanes(given) {
      project.write(script, `task=$TEAMWORK_TASK packet=$(cat)\n${STEPS}\n${laneScript(given, "ls T-*.txt")}`);
    },
    async supervise(exit, { brief, sandbox, more = [] } = {}) {
      const result = await project.run("run", ...(brief ? [brief] : []), ...flags(sandbox), ...more, "--json");
      expect(result.exit, result.stdout + result.stderr + logs()).toBe(exit);
      return result.json;
    },
    /** By name, the last `{ok, text}` that `see` printed. */
    seen() {
      const all = [...logs().matchAll(/^SEEN (\S+) (\d+) ?(.*)$/gm)];
      return Object.fromEntries(all.map(([, name, exit, text]) => [name, { ok: exit === "0", text }]));
    },
  });
  boxed.lanes(typeof lanes === "function" ? lanes(project) : lanes);
  return boxed;
}

/** A team with one task, which the lanes take to its landing. */
export async function boxedTask(backend, lanes, options) {
  const project = inBoxes(await team({ agents: "ceo,developer,reviewer", ...options }), backend, lanes);
  await project.ok("task", "add", "developer", "Make it");
  return project;
}

/** A server of the test's own on loopback. `asked` has each request that reached it. */
export async function serve(answer = (_, response) => response.end("reached"), address = "127.0.0.1") {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push({ url: request.url, headers: request.headers });
    answer(request, response);
  });
  await once(server.listen(0, address), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { server, port, url: `http://127.0.0.1:${port}`, asked };
}

/** Expects that each named command failed, or passed, and shows what they printed if not. */
export function expectSeen(project, wanted) {
  const seen = project.seen();
  const outcomes = Object.fromEntries(Object.keys(wanted).map((name) => [name, seen[name]?.ok]));
  expect(outcomes, project.logs()).toEqual(wanted);
}
