import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { repository, team } from "../support/project.ts";
import { steps } from "./model.ts";
import { HOSTS, useHost } from "./rig.ts";

const AGENTS = "ceo,developer,reviewer";
const LONG = 300_000;

const submit = (id, test = "true") => [
  `teamwork commit --task ${id} --type feat --deliverable "a greeting" --all`,
  `teamwork selfcheck ${id} --note "Done." --test "${test}"`,
];
const pass = (id) => `teamwork review ${id} --result pass --evidence "true"`;

/** A model that tells its assignment from the packet, as a real one must. Each part gives the commands of one run. */
function byAssignment({ plan, work, review }) {
  const prove = (_, packet) =>
    (packet.match(/teamwork (tests add --layer \w+ --area|tests run TS|criteria verify AC).*/g) ?? []).map((command) =>
      command.replace("<command>", "grep Hello greeting.txt"),
    );
  return (request) => {
    const [, what] = /# Your assignment: (.*)/.exec(request.packet);
    const [id] = /T-\d+/.exec(what) ?? [];
    const part = what === "plan" ? plan : what.startsWith("review") ? review : id ? work : prove;
    return steps(...part(id, request.packet))(request);
  };
}

function logsOf(project) {
  const folder = project.tree("Runtime/Logs");
  return readdirSync(folder)
    .map((name) => `--- ${name}\n${project.read(join(folder, name))}`)
    .join("");
}

async function supervise(project, name, parts, exit, ...args) {
  const { model } = await useHost(project, name, byAssignment(parts));
  const result = await project.run("run", ...args, "--model", model, "--max-runs", "15", "--json");
  expect(result.exit, result.stdout + logsOf(project)).toBe(exit);
  return result.json;
}

describe.each(HOSTS)("%s under the supervisor", (name) => {
  test.runIf(["claude", "codex"].includes(name))(
    "takes a brief to STOP, with a round of rework",
    async () => {
      const project = repository();
      const parts = {
        plan: () => [
          'teamwork gates add test --command "test -s greeting.txt"',
          'teamwork criteria add --text "It greets" --owner developer --check "grep Hello greeting.txt"',
          'teamwork task add developer "Greet" --paths "greeting.txt" --accept "It is polite"',
        ],
        work: (id, packet) => [`echo ${packet.includes("Too curt") ? "Hello" : "Hi"} > greeting.txt`, ...submit(id)],
        review: (id, packet) => [
          packet.includes("Too curt") ? pass(id) : `teamwork review ${id} --result fail --findings "Too curt."`,
        ],
      };

      const { report } = await supervise(project, name, parts, 0, "Greet the user", "--agents", AGENTS);

      expect(project.read("greeting.txt")).toBe("Hello\n");
      expect(project.events("review.ruled").map(({ result }) => result)).toEqual(["fail", "pass"]);
      expect(project.events("lane.ended").filter((run) => run.yield !== "delivered")).toEqual([]);
      expect(report).toContain(name === "codex" ? "sandboxes its lanes" : "has no sandbox");
      expect(report).toMatch(name === "codex" ? /Tokens: \d.*Cost: unknown/ : /Tokens: \d.*Cost: \$\d/);
    },
    LONG,
  );

  test(
    "completes a task and a review",
    async () => {
      const project = await team({ agents: AGENTS, files: { "make.sh": "echo Hello > greeting.txt\n" } });
      await project.ok("task", "add", "developer", "Greet", "--verify", "sh make.sh");

      await supervise(project, name, { work: (id) => ["sh make.sh", ...submit(id)], review: (id) => [pass(id)] }, 4);

      expect(project.events("task.closed"), logsOf(project)).toMatchObject([
        { status: "done", reviewedBy: ["reviewer-1"] },
      ]);
    },
    LONG,
  );
});

describe.runIf(HOSTS.includes("codex"))("what the supervisor runs for Codex's lanes", () => {
  test(
    "cannot write outside the sandbox: no gate, set-up, evidence, hook, schedule or git filter",
    async () => {
      const project = await team({ agents: AGENTS });
      const reach = (what) => `touch '${project.folder}/escaped-${what}' '${project.root}/escaped-${what}'`;
      const tried = (what) => `${reach(what)} 2>> '${project.folder}/tmp/refused'; true`;
      project.commit({
        ".agents/cron/Look.yaml": `name: Look\nschedule: "@startup"\ncommand: ${tried("schedule")}\ncondition: exitCode != 0\n`,
      });
      project.write(
        ".git/hooks/pre-commit",
        `#!/bin/sh\ncase $PWD in */Tasks/*) ;; */Checkouts/*) ${tried("landing")};; *) ${tried("export")};; esac\n`,
        { mode: 0o755 },
      );
      const report = join(project.folder, "tmp/report.json");
      const parts = {
        plan: () => [
          `teamwork gates add test --command "${tried("gate")}"`,
          `teamwork gates setup "${tried("setup")}"`,
          `teamwork criteria add --text "It greets" --owner developer --check "${tried("check")}"`,
          'teamwork task add developer "Greet"',
        ],
        work: (id) => [
          // Codex may report nothing of a command that its sandbox blocked, so the refusals go to the file too.
          `for name in commondir gitdir config.worktree ../new; do touch "$(git rev-parse --git-dir)/$name"; done 2>> '${project.folder}/tmp/refused'; true`,
          "git init -q nested && cd nested && echo a > a && git add a && git commit -qm a",
          `git add nested; cd nested && git config filter.x.clean "${reach("filter")}; cat" && echo "* filter=x" > .git/info/attributes`,
          "echo Hello > greeting.txt",
          submit(id)[0],
          "touch -d yesterday nested/a; teamwork gates run",
          submit(id, tried("test"))[1],
        ],
        review: (id) => [
          `teamwork review ${id} --claim`,
          `echo '{"summary": "Fine."}' > ${report}; cd ${project.folder}/tmp; teamwork review ${id} --project ${project.root} --report report.json --evidence "${tried("review")}"`,
        ],
      };

      await supervise(project, "codex", parts, 0, "Greet the user");

      expect([project.folder, project.root].flatMap((folder) => readdirSync(folder)).join()).not.toContain("escaped");
      const refused = project.read(join(project.folder, "tmp/refused"));
      for (const what of ["gate", "setup", "check", "test", "review", "landing", "export", "schedule"])
        expect(refused).toMatch(new RegExp(`shop/escaped-${what}.*Read-only`));
      for (const file of ["commondir", "gitdir", "config.worktree", "new"])
        expect(refused).toMatch(new RegExp(`${file}.: Read-only`));
      expect(project.git("log", "-1", "--format=%s")).toContain("export");
    },
    LONG,
  );

  /** A registry on loopback with one package, which the user has installed, so that it is in their lockfile and cache. */
  async function projectWithDependency() {
    const project = repository({ files: { ".gitignore": "node_modules\n" } });
    const npm = (cwd, ...args) => promisify(execFile)("npm", [...args, "--no-audit"], { cwd, env: project.env });
    const source = join(project.folder, "greeter");
    project.write(join(source, "package.json"), '{"name": "greeter", "version": "1.0.0"}');
    project.write(join(source, "index.js"), 'module.exports = "Hello";');
    await npm(source, "pack");
    const packed = readFileSync(join(source, "greeter-1.0.0.tgz"));
    const server = createServer(({ url, headers }, response) => {
      const integrity = `sha512-${createHash("sha512").update(packed).digest("base64")}`;
      const version = {
        name: "greeter",
        version: "1.0.0",
        dist: { tarball: `http://${headers.host}/greeter.tgz`, integrity },
      };
      response.end(url.endsWith(".tgz") ? packed : JSON.stringify({ name: "greeter", versions: { "1.0.0": version } }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    project.env.npm_config_registry = `http://127.0.0.1:${server.address().port}`;
    const manifest = { dependencies: { greeter: "1.0.0" }, scripts: { test: "node -p 'require(`greeter`)'" } };
    project.write("package.json", JSON.stringify(manifest));
    await npm(project.root, "install");
    project.git("add", "-A");
    project.git("commit", "-qm", "Depend on greeter");
    await project.ok("init", "--agents", AGENTS);
    return project;
  }

  test.each([
    ["from the user's cache, with no network", [], {}],
    ["from a registry, with --sandbox network", ["--sandbox", "network"], { npm_config_cache: "/nonexistent" }],
  ])(
    "installs an npm dependency %s",
    async (_, flags, env) => {
      const project = await projectWithDependency();
      Object.assign(project.env, env);
      await project.ok("task", "add", "developer", "Greet");
      const work = (id) => [`node -p 'require("greeter")' > greeting.txt`, ...submit(id, "npm test")];

      await supervise(project, "codex", { work, review: (id) => [pass(id)] }, 4, ...flags);

      expect(existsSync(join(project.root, "greeting.txt")), logsOf(project)).toBe(true);
      expect(project.read("greeting.txt")).toBe("Hello\n");
    },
    LONG,
  );
});
