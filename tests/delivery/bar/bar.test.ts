import { expect, test } from "vitest";
import { onlyExtends } from "../../../engine/team/bar/files.ts";
import { barPartsOf, withBarOf } from "../../../engine/team/bar/parts.ts";
import { team } from "../../support/project.ts";

const suite = (sum) =>
  `const test = require("node:test");\ntest("adds", () => require("assert").equal(require("../lib")(1, 2), ${sum}));\n`;
const files = { "lib.js": "module.exports = (a, b) => a + b;\n", "test/add.test.js": suite(3) };
const rewritten = { "lib.js": "module.exports = (a, b) => a + b + 1;\n", "test/add.test.js": suite(4) };

async function shop() {
  const project = await team({ files });
  await project.ok("gates", "add", "test", "--command", "node --test");
  return project;
}

test("a rewritten test needs the reviewer's reason, which the packet asks for and the report repeats", async () => {
  const project = await shop();
  const task = await project.submit(rewritten, { flags: ["--no-review"] });
  const { stdout: packet } = await project.run("review", task.id, "--by", "reviewer-1", "--packet");
  expect(packet).toMatch(/-test.*, 3\)\);\n +\+test.*, 4\)\);.*the base's version failed/s);
  expect(packet).toContain('--evidence "<command>" --accept-change "test/add.test.js: <why>"');

  expect((await project.pass(task, { exit: 1 })).error.code).toBe("bar-lowered");
  for (const change of ["test/add.test.js: <why>", "lib.js: Fine."])
    await project.pass(task, { exit: 2, flags: ["--accept-change", change] });
  await project.refused("review", task.id, "--by", "developer-2", "--accept-change", "test/: Fine.");
  await project.pass(task, { flags: ["--accept-change", "test/: Sums now carry a fee: one cent."] });

  expect((await project.exits(1, "loop")).lowered[0].message).toBe(
    "The task T-0001 (Work) changed test/add.test.js, and reviewer-1 accepted that (Sums now carry a fee: one cent.)",
  );
});

test("only the CEO accepts a change to what defines a criterion, and only for that content", async () => {
  const project = await shop();
  await project.ok(
    "criteria",
    "add",
    "It adds",
    "--owner",
    "developer",
    "--check",
    "node --test test/add.test.js",
    "--holds",
  );
  const task = await project.submit(rewritten);
  const accept = ["--accept-change", "test/add.test.js: The brief asks for a fee."];
  expect((await project.pass(task, { exit: 1, flags: accept })).error.hint).toContain("only the CEO");
  expect((await project.exits(1, "loop")).reasons).toContainEqual(
    expect.objectContaining({ code: "bar-lowered", lane: "ceo" }),
  );

  await project.ok("review", task.id, "--by", "ceo", ...accept);
  project.commit({ "lib.js": "module.exports = () => 0;\n", "test/add.test.js": suite(0) }, { cwd: task.worktree });
  await project.selfcheck(task);
  await project.pass(task, { exit: 1 });

  project.commit(rewritten, { cwd: task.worktree });
  await project.selfcheck(task);
  await project.pass(task);
});

test("added tests cost nothing, and a failure offers a way out that uses no attempt", async () => {
  const project = await shop();
  await project.land({ "test/more.test.js": suite(3), "test/add.test.js": `${suite(3)}test("more", () => {});\n` });

  const task = await project.begin();
  project.commit({ "lib.js": rewritten["lib.js"] }, { cwd: task.worktree });
  const { hint } = (await project.selfcheck(task, { exit: 1 })).error;

  expect(hint).toContain(
    `teamwork task handback ${task.id} --by developer-1 --reason "This check contradicts the brief`,
  );
});

test("a criterion must fail where its brief began, with today's tests", async () => {
  const project = await shop();
  const start = project.git("rev-parse", "HEAD");
  await project.ok("brief", "add", "Add a fee.");
  const add = (...flags) =>
    project.ok(
      "criteria",
      "add",
      "It works",
      "--id",
      "AC-1",
      "--owner",
      "developer",
      "--check",
      "node --test",
      ...flags,
    );
  const verify = (exit) => project.exits(exit, "criteria", "verify", "AC-1", "--by", "reviewer-1");
  const codes = async () => (await project.run("loop", "--json")).json.reasons.map(({ code }) => code);
  expect((await add()).passesAlready).toBe(true);

  project.commit({ "test/more.test.js": suite(3) });
  await verify(1);
  expect(await codes()).toContain("criterion-passed-before");

  project.commit({ ...rewritten, "test/more.test.js": suite(4) });
  await verify(0);
  const [{ summary, runs }] = (await project.exits(1, "loop")).proofs;
  expect(summary).toBe(
    `failed at ${start.slice(0, 8)}, passes at ${project.git("rev-parse", "--short=8", "HEAD")}; 2 tests`,
  );
  expect(runs).toMatchObject([{ command: "node --test" }]);

  await add("--holds");
  expect(await codes()).toContain("no-failing-criterion");
  expect((await project.ok("ask", "list")).questions).toMatchObject([{ id: "B-1" }]);
  await project.ok("answer", "B-1", "yes");
  expect(await codes()).not.toContain("no-failing-criterion");
});

test("where a brief's start is not on record, it is the commit before its first landing", async () => {
  const project = await shop();
  const start = project.git("rev-parse", "HEAD");
  await project.land({ "a.txt": "" });
  await project.land({ "b.txt": "" });

  const { atStart } = await project.ok(
    "criteria",
    "add",
    "It is there",
    "--owner",
    "developer",
    "--check",
    "test -e a.txt",
  );

  expect(atStart).toMatchObject({ commit: start, failed: true });
});

test.each([
  ["jest", "jest && tsd", true],
  ["TESTS = a\n", "TESTS = a b\n", true],
  ["jest", "jest || true", false],
  ["jest", "echo jest", false],
  ["jest && tsd", "jest", false],
  ["set -e\nmake\n", "set -e\nexit 0\nmake\n", false],
])("%j to %j only extends a script: %s", (before, after, expected) =>
  expect(onlyExtends(before, after)).toBe(expected),
);

test.each([
  [
    "package.json",
    '{"dependencies":{"new":"1"},"scripts":{"pretest":"x","test":"b"},"jest":{}}',
    '{"scripts":{"test":"a"}}',
    '"new"',
  ],
  [
    "pyproject.toml",
    '[project]\nname = "new"\n[tool.pytest.ini_options]\naddopts = "-k b"\n[tool.other]\nx = 1\n',
    "[tool.pytest.ini_options]\ntestpaths = [\n  'a',\n]\n",
    "[tool.other]",
  ],
  [
    "src/lib.rs",
    "fn new() {}\n#[cfg(test)]\nmod tests {\n    fn b() {\n    }\n}\nfn after() {}\n",
    "#[cfg(test)]\nmod tests {\n    fn a() {}\n}\n",
    "fn after",
  ],
])("%s gets its old bar back, and keeps the rest", (path, now, old, kept) => {
  const scripts = new Set(["test", "pretest"]);
  const swapped = withBarOf(path, now, old, scripts);

  expect(barPartsOf(path, swapped, scripts)).toEqual(barPartsOf(path, old, scripts));
  expect(barPartsOf(path, now, scripts)).not.toEqual(barPartsOf(path, old, scripts));
  expect(swapped).toContain(kept);
});
