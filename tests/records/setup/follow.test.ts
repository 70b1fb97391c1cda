import { join } from "node:path";
import { expect, test } from "vitest";
import { decideDetectedGates, manifestAwaitedBy, NO_TOOLCHAIN, setupOf } from "../../../engine/team/gates/setup.ts";
import { MemoryTeam } from "../../support/memory-team.ts";
import { Project, team } from "../../support/project.ts";

const CI = "npm ci --prefer-offline --no-audit --no-fund";

async function emptyFolder() {
  const project = new Project();
  await project.ok("init", "--agents", "ceo,developer,reviewer");
  return project;
}

/** Stands in for npm and npx, which fail without a manifest, and notes each call. */
function withTools(project) {
  const script = '#!/bin/sh\necho "$(basename "$0") $*" >> "$HOME/calls"\ntest -f package.json\n';
  for (const name of ["npm", "npx"]) project.write(join(project.home, "bin", name), script, { mode: 0o755 });
  project.env.PATH = `${project.home}/bin:${project.env.PATH}`;
  return () => project.read(join(project.home, "calls")).trim().split("\n");
}

const gatesOf = async (project) => (await project.ok("gates", "list")).gates.map(({ name }) => name);
const reasonsOf = async (project) => (await project.exits(1, "loop")).reasons.map(({ code }) => code);

test("set-up steps run one by one, so none hides another's failure, and the CEO can replace them", async () => {
  const project = await team();
  const log = (word) => `echo ${word} >> "$HOME/steps"`;
  project.configure({ Worktree: { Setup: ["echo Broken; exit 3", `false || ${log("or")}`] } });
  await project.ok("gates", "add", "test", "--command", "test -e .git");

  expect((await project.exits(1, "gates", "run")).runs).toMatchObject([{ purpose: "setup", exit: 3, tail: "Broken" }]);
  await project.refused("gates", "setup", "--replace", "true", "--by", "developer-1");
  await project.exits(2, "gates", "setup", "--replace");

  await project.ok("gates", "setup", "--replace", `${log("one")} # the first`, `false || ${log("two")}`);
  await project.ok("gates", "setup", log("three"));
  await project.ok("gates", "run");

  expect(project.read(join(project.home, "steps"))).toBe("one\ntwo\nthree\n");
  expect((await project.ok("gates", "setup", "--clear")).steps[0]).toContain("Broken");
});

test("in an empty folder nothing fails before there is a manifest, and STOP waits for the gates to run", async () => {
  const project = await emptyFolder();
  const calls = withTools(project);
  await project.ok("gates", "add", "test", "--command", "npm test");
  await project.ok("gates", "setup", "npm ci");

  await project.land({ "docs/Design.md": "# Design\n" });
  await project.ok("gates", "add", "types", "--command", "npx tsc");
  await project.land({ "docs/Plan.md": "# Plan\n" });

  expect(project.events("task.added")).toHaveLength(2);
  expect(await reasonsOf(project)).toContain("gate-waits");

  await project.land({ "package.json": "{}", "package-lock.json": "{}" });

  expect([...new Set(calls())]).toEqual(["npm ci", "npm test", "npx tsc"]);
  expect(await reasonsOf(project)).not.toContain("gate-waits");
});

test("once a manifest lands, its set-up and gates are taken up in order, but not a gate that was removed", async () => {
  const project = await emptyFolder();
  const calls = withTools(project);
  await project.ok("gates", "add", "lint", "--command", "test -e .git");
  await project.ok("gates", "rm", "lint");
  await project.ok("gates", "add", "unit", "--command", "npm run test");
  const scripts = { test: "a", build: "b", lint: "c", typecheck: "d" };

  await project.land({ "package.json": JSON.stringify({ scripts }), "package-lock.json": "{}" });

  expect(await gatesOf(project)).toEqual(["types", "build", "unit"]);
  expect((await project.ok("gates", "setup")).steps).toEqual([CI]);
  expect([...new Set(calls())]).toEqual([CI, "npm run test", "npm run typecheck", "npm run build"]);
});

test.each([
  ["made", {}],
  ["changed", { "Gemfile.lock": "old\n" }],
])("a lockfile that the set-up %s is work to commit, and inside any task's paths", async (_, files) => {
  const project = await team({ files: { "README.md": "# Shop\n", ...files } });
  await project.ok("gates", "setup", "echo new > Gemfile.lock; touch output");
  const task = await project.begin({ flags: ["--paths", "src/**"] });
  project.commit({ "src/a.rb": "" }, { cwd: task.worktree });

  expect(JSON.stringify((await project.selfcheck(task, { exit: 1 })).error)).toContain("Gemfile.lock");
  await project.ok(
    "commit",
    "--task",
    task.id,
    "--by",
    task.owner,
    "--type",
    "build",
    "--deliverable",
    "lock",
    "--all",
  );
  await project.selfcheck(task);
  await project.pass(task);

  expect(project.git("ls-files").split("\n")).toEqual(["Gemfile.lock", "README.md", "src/a.rb"]);
  expect(project.read("Gemfile.lock")).toBe("new\n");
});

test.each([
  ["npm test", "documents", "package.json"],
  ["npm test", "code", undefined],
  ["npx prettier --check .", "nothing", "package.json"],
  ["npx prettier --check .", "documents", undefined],
  ["cargo test", "nothing", "Cargo.toml"],
  ["node --test", "nothing", undefined],
])("the gate %s of a base that holds %s waits for %s", (command, holds, manifest) => {
  expect(manifestAwaitedBy(command, holds)).toBe(manifest);
});

test.each([
  ["", [], [CI]],
  ["", ["make data"], [CI, "make data"]],
  ["", ["npm install"], ["npm install"]],
  [[], [], []],
  ["npm install --no-package-lock --prefer-offline --no-audit --no-fund", [], [CI]],
])("with a lockfile, Worktree.Setup %j and the steps %j give %j", (Setup, setup, steps) => {
  const { settings } = new MemoryTeam({ settings: { Worktree: { Setup } } });

  expect(setupOf(settings, { list: [], setup }, { ...NO_TOOLCHAIN, setup: [CI] }, () => true).setup).toEqual(steps);
});

const PIP = ["python3 -m venv .venv", ".venv/bin/pip install -q -e . pytest"];

test.each([
  ["", [], PIP],
  ["", ["pip install tox"], [...PIP, "pip install tox"]],
  ["", ["uv venv"], ["uv venv"]],
  ["python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt", [], PIP],
])("with setup.py, Worktree.Setup %j and the steps %j give %j", (Setup, setup, steps) => {
  const { settings } = new MemoryTeam({ settings: { Worktree: { Setup } } });
  const has = (name) => name === "setup.py";

  expect(setupOf(settings, { list: [], setup }, { ...NO_TOOLCHAIN, setup: PIP }, has).setup).toEqual(steps);
});

test("a gate goes on waiting while only another language's manifest is there", () => {
  const memory = new MemoryTeam();
  memory.record("ceo", [{ type: "gate.set", gate: "test", command: "npm test", awaits: "package.json" }]);

  expect(decideDetectedGates(memory.turn(), [], (name) => name === "go.mod")).toEqual([]);
});
