import { join } from "node:path";
import { expect, test } from "vitest";
import { npmRegistry } from "../../sandbox/registry.ts";
import { Project, team } from "../../support/project.ts";
import { among, HOSTS, useHost } from "./rig.ts";
import {
  assignmentOf,
  byAssignment,
  deliver,
  expectLanded,
  logsOf,
  pass,
  submit,
  supervise,
  withTasks,
} from "./runs.ts";
import { USAGE } from "./wire.ts";

const LONG = 300_000;
const AGENTS = "ceo,developer,reviewer";
const REPORTS_COST = ["claude", "pi", "opencode"];

const writing = (path, text) => `cat > ${path} <<'EOF'\n${text}\nEOF`;

/** Commands, each with what it must print. They install, build, start a server and call it. */
const BUILDING = [
  [
    [
      writing(
        "package.json",
        '{"name": "shop", "scripts": {"build": "mkdir -p dist && cp server.js greeting.js dist", "test": "node --test"}}',
      ),
      writing("greeting.js", 'module.exports = require("greeter") + " there";'),
      writing(
        "server.js",
        'require("http").createServer((_, response) => response.end(require("./greeting"))).listen(3000);',
      ),
      writing(
        "greeter.test.js",
        'require("node:test")("it greets", () => require("assert").equal(require("./greeting"), "Hello there"));',
      ),
      "printf 'node_modules\\ndist\\n' > .gitignore && npm install greeter",
    ].join("\n"),
    "added 1 package",
  ],
  ["npm run build && ls dist/*", "dist/server.js"],
  ["node dist/server.js > $TMPDIR/server.log 2>&1 &", ""],
  ["curl -sS --retry 3 --retry-connrefused http://localhost:3000", "Hello there"],
];

const ORDINARY = [
  ['echo "sum $(expr 40 + 2) `echo too` $((6 * 7))"', "sum 42 too 42"],
  [`X=1 node -e 'console.log("X is", process.env.X)'`, "X is 1"],
  ['git -C "$PWD" log --format=%s', "start"],
  ["echo more >> README.md && git stash && git stash pop && git checkout README.md", "Dropped"],
  ["mkdir .vscode && echo '{}' > .vscode/x && echo fund=false > .npmrc && wc -c .npmrc && rm -rf .vscode", "11 .npmrc"],
  ["rm -rf dist && expr 1000 + 234", "1234"],
  ["echo Three findings. > /tmp/notes.txt", ""],
];

const READ = {
  claude: (file_path) => ({ tool: "Read", input: { file_path } }),
  codex: (path) => `cat ${path}`,
  pi: (path) => ({ tool: "read", input: { path } }),
  opencode: (filePath) => ({ tool: "read", input: { filePath } }),
  gemini: (file_path) => ({ tool: "read_file", input: { file_path } }),
};

const WRITE = {
  claude: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
  codex: (path, content) =>
    `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\nEOF`,
  pi: (path, content) => ({ tool: "write", input: { path, content } }),
  opencode: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
  gemini: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
};

/** Codex runs commands in the user's login shell, which on a Mac is this one. */
const IN_ZSH = { tool: "exec_command", input: { cmd: "curl -s https://elsewhere.invalid", shell: "/bin/zsh" } };

/** What a user who has switched the host's own sandbox on has in its settings. */
function switchOwnSandboxOn(project, name) {
  const config = join(project.home, ".codex/config.toml");
  if (name === "codex") project.write(config, `sandbox_mode = "read-only"\n${project.read(config)}`);
  else project.write(join(project.home, ".claude/settings.json"), '{"sandbox": {"enabled": true}}');
}

const typed = (pairs) => pairs.map(([step]) => step);
const printed = (pairs) => pairs.map(([, output]) => expect.stringContaining(output));
const resultsOf = (requests, assignment) => requests.findLast((each) => assignment.test(assignmentOf(each))).results;
const review = (id) => ["npm test", pass(id, "npm test")];

test.each(among("claude", "codex").flatMap((name) => ["bubblewrap", "srt"].map((backend) => [name, backend])))(
  "%s takes an empty folder to STOP in %s",
  async (name, backend) => {
    const project = new Project();
    await npmRegistry(project);
    const plan = () => [
      'teamwork criteria add --text "It greets" --owner developer --check "npm test"',
      'teamwork task add developer "Greet" --accept "It is polite"',
    ];
    const work = (id) => [...typed(BUILDING), submit(id, "npm test")];
    const { requests } = await useHost(project, name, byAssignment({ plan, work, review }));
    switchOwnSandboxOn(project, name);
    if (backend === "srt") project.env.TEAMWORK_SANDBOX = backend;

    const { report } = (await supervise(project, 0, "Greet the user", "--agents", AGENTS)).json;

    expect(resultsOf(requests, /^T-/).slice(0, -1)).toEqual(printed(BUILDING));
    expect(resultsOf(requests, /^review/)[0]).toMatch(/pass 1/);
    expect(project.read("package-lock.json")).toContain("greeter.tgz");
    expect(project.events("lane.ended").filter((run) => run.yield !== "delivered")).toEqual([]);
    expect(report).toContain("Gate test");
    expect(report).not.toContain("Refused by the sandbox");
  },
  LONG,
);

test.each(HOSTS)(
  "%s completes a task with ordinary commands, and only a domain that it was not given is refused",
  async (name) => {
    const project = await team({ agents: AGENTS });
    await project.ok("task", "add", "developer", "Greet");
    await npmRegistry(project);
    const pairs = [
      ...BUILDING,
      ...ORDINARY,
      [READ[name]("/tmp/notes.txt"), "Three findings."],
      [WRITE[name](".vscode/settings.json", "{}"), ""],
      ["curl -s https://elsewhere.invalid", "The sandbox refused domain:elsewhere.invalid."],
      ...(name === "codex" ? [[IN_ZSH, "The sandbox refused domain:elsewhere.invalid."]] : []),
    ];
    const work = (id) => [...typed(pairs), submit(id, "npm test")];
    const { model, requests } = await useHost(project, name, byAssignment({ work, review }));

    const { report } = (await supervise(project, 4, "--model", model)).json;

    expect.soft(resultsOf(requests, /^T-/).slice(0, -1)).toEqual(printed(pairs));
    expect.soft(report.match(/`domain:.*?`/g)).toEqual(["`domain:elsewhere.invalid`"]);
    expectLanded(project);
    expect(resultsOf(requests, /^review/)[0]).toMatch(/pass 1/);
    expect(project.git("ls-files").replaceAll("\n", " ")).toBe(
      ".gitignore .npmrc .vscode/settings.json README.md greeter.test.js greeting.js package-lock.json package.json server.js",
    );
    const [run] = project.events("lane.ended");
    const replies = pairs.length + 2;
    expect(run).toMatchObject({
      ending: "finished",
      inputTokens: replies * USAGE.input,
      outputTokens: replies * USAGE.output,
    });
    expect(run.usd).toEqual(REPORTS_COST.includes(name) ? expect.any(Number) : undefined);
    expect(logsOf(project)).toMatch(/\$ .*npm run build[\s\S]*All done\./);
  },
  LONG,
);

test.each(among("claude", "codex"))("%s has the user's rights with --sandbox none", async (name) => {
  const project = await withTasks();
  const outside = join(project.home, "note.txt");
  const { model } = await useHost(
    project,
    name,
    byAssignment({ work: (id) => [`echo out > ${outside}`, deliver(id)] }),
  );
  switchOwnSandboxOn(project, name);

  await supervise(project, 4, "--model", model, "--sandbox", "none");

  expectLanded(project);
  expect(project.read(outside)).toBe("out\n");
});
