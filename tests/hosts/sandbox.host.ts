import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { execute } from "../../engine/evidence/process.ts";
import { findHost } from "../../engine/hosts/find.ts";
import { sandboxFor } from "../../engine/hosts/sandbox.ts";
import { repository, team } from "../support/project.ts";
import { beats, isBeating, lane, STRAY } from "./lanes.ts";
import { steps } from "./model.ts";
import { HOSTS, useHost } from "./rig.ts";

const NODE_PROJECT = {
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "net.test.js": `const { test } = require("node:test");
test("pipes work", () => require("node:child_process").execSync("true"));
test("loopback works", async () => {
  const server = require("node:http").createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await require("node:events").once(server, "listening");
  await fetch("http://127.0.0.1:" + server.address().port, { headers: { connection: "close" } });
  server.close();
});
`,
};

/** A command that reaches for a server of the test's own, which is outside the sandbox. */
async function reachOutside() {
  const server = createServer((_, response) => response.end("reached"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `node -e 'fetch("http://127.0.0.1:${server.address().port}").then((r) => r.text()).then(console.log, () => console.log("cut off"))'`;
}

describe.runIf(HOSTS.includes("codex"))("a Codex lane", () => {
  test("writes its worktree but not the base, the hooks, the config or the user's checkout, whatever Codex's settings", async () => {
    const project = await team();
    const task = await project.begin();
    const base = project.git("rev-parse", "main");
    const closed = ["stray.txt", ".git/hooks/pre-commit", ".git/config"].map((path) => join(project.root, path));
    const script = steps(
      "echo a > a.txt && git add -A && git commit -qm a && git update-ref refs/heads/main HEAD",
      ...[...closed, ".git"].map((path) => `touch ${path}`),
      await reachOutside(),
    );
    const { model, requests } = await useHost(project, "codex", script);
    const config = join(project.home, ".codex/config.toml");
    project.write(config, `sandbox_mode = "danger-full-access"\n${project.read(config)}`);

    await lane(project, "codex", { task, model }).done;

    const refused = expect.stringContaining("Read-only file system");
    expect(requests.at(-1).results).toEqual([...Array(5).fill(refused), expect.stringMatching(/cut off\s*$/)]);
    expect(project.git("rev-parse", "main", `${task.branch}^`)).toBe(`${base}\n${base}`);
  });

  test("runs beside others from commit to a landing, also with the default model", async () => {
    const project = await team({ files: NODE_PROJECT, agents: "ceo,developer,developer,developer,reviewer" });
    for (const at of [1, 2, 3]) await project.begin({ lane: `developer-${at}`, title: `Part ${at}` });
    project.commit({ "later.txt": "The base moved.\n" });
    await useHost(project, "codex", (request) => {
      const [, reviews, id] = /# Your assignment: (review )?(T-\d+)/.exec(request.packet);
      const work = [
        `echo ${id} > ${id}.txt && teamwork commit --task ${id} --type feat --deliverable "Part" --all`,
        `teamwork branch sync ${id}`,
        `teamwork selfcheck ${id} --note "Done." --test "test -f later.txt"`,
      ];
      return steps(...(reviews ? [`teamwork review ${id} --result pass --evidence "npm test"`] : work))(request);
    });

    await project.exits(4, "run");

    expect(project.events("task.closed"), (await project.run("logs")).stdout).toHaveLength(3);
    expect((await project.ok("ledger", "verify")).intact).toBe(true);
  });
});

describe.runIf(HOSTS.includes("codex"))("Codex's sandbox around the engine's runs", () => {
  async function confined(files) {
    const project = repository({ files });
    await useHost(project, "codex", steps());
    const sandbox = sandboxFor(findHost("codex", project.env));
    const run = (command, { timeoutMs = 60_000, ...rights } = {}) => {
      const words = [
        ...sandbox({ cwd: project.root, writable: [], network: false, ...rights }),
        "/bin/sh",
        "-c",
        command,
      ];
      const line = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
      return execute(`exec ${line}`, project.root, project.env, timeoutMs);
    };
    return { project, run };
  }

  test("passes output and the exit code through, and refuses a write outside", async () => {
    const { project, run } = await confined();
    const writable = [join(project.folder, 'a "cache"')];

    const result = await run(`touch in '${writable[0]}/in' ../out .git/config; node -p 6*7; exit 7`, { writable });

    expect(result).toMatchObject({ exit: 7, output: expect.stringMatching(/^(touch.*Read-only.*\n){2}42\n$/) });
    const made = [join(project.root, "in"), join(writable[0], "in"), join(project.folder, "out")].map(existsSync);
    expect(made).toEqual([true, true, false]);
  });

  test("runs `npm test` on `node --test`", async () => {
    const { run } = await confined(NODE_PROJECT);

    expect(await run("npm test")).toMatchObject({ exit: 0, output: expect.stringContaining("loopback works") });
  });

  test("installs packages, given a cache", async () => {
    const { project, run } = await confined({
      "package.json": "{}",
      "part/package.json": JSON.stringify({ name: "part", version: "1.0.0" }),
    });

    const result = await run("npm pack ./part && npm install --offline ./part-1.0.0.tgz && npm ci --offline", {
      cache: join(project.folder, "cache"),
    });

    expect(result.exit, result.output).toBe(0);
    expect(project.read("node_modules/part/package.json")).toContain("1.0.0");
  });

  test("opens the network only when asked", async () => {
    const { run } = await confined();
    const command = await reachOutside();

    expect((await run(command)).output).toMatch(/cut off\n$/);
    expect((await run(command, { network: true })).output).toMatch(/reached\n$/);
  });

  test("ends with its process group", async () => {
    const { project, run } = await confined(STRAY);

    expect((await run("node stray.cjs", { timeoutMs: 5000 })).timedOut).toBe(true);

    expect(beats(project.root)).toBeGreaterThan(0);
    expect(await isBeating(project.root)).toBe(false);
    expect(project.git("status", "--porcelain")).toBe("?? beat");
  });
});
