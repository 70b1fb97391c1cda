import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const files = { "app.js": "console.log('ok')\n", "old.js": "", "api/Makefile": "test:\n\ttrue\n" };
const codeOf = async (project, ...args) => (await project.run(...args, "--json")).json.error?.code;
const each = (commands, attempt) => Promise.all(commands.map(async (command) => [command, await attempt(command)]));
const all = (commands, code) => commands.map((command) => [command, code]);

test("a check that passes without the project is refused, and a real one is not", async () => {
  const project = await team({ files });
  symlinkSync(project.root, join(project.folder, "alias"));
  const hollow = [
    ...["true", "# All good.", "ls", "node -e 0", "node --version", "node app.js &", "node app.js; exit 0"],
    ...[
      "node app.js || true",
      "node app.js | cat",
      "node app.js && echo PASS || echo FAIL",
      "cd api && make test | tail -3",
    ],
    ...[
      "! grep -r nowhere .",
      `cd ${project.root} && node later.js`,
      `node ${project.folder}/alias/later.js`,
      "node ~/../shop/later.js",
    ],
  ];
  const real = [
    "node app.js",
    "node app.js | grep ok",
    "node --test",
    "npx no-such-package-here",
    "cd api && make test",
    "test ! -e old.js",
  ];
  const add = (command) => codeOf(project, "tests", "add", "--layer", "unit", "--command", command);

  expect(await each(hollow, add)).toEqual(all(hollow, "hollow-check"));
  expect(await each(real, add)).toEqual(all(real, undefined));
  expect(project.events("test.added")).toHaveLength(real.length);
});

test("every kind of evidence is tried, and each command only once", async () => {
  const project = await team({ files });
  const task = await project.begin();
  project.commit({ "a.txt": "" }, { cwd: task.worktree });
  const refusals = [
    await codeOf(project, "criteria", "add", "It works", "--owner", "developer", "--check", "true"),
    await codeOf(project, "task", "add", "developer", "More", "--verify", "true"),
    await codeOf(project, "task", "set", task.id, "--verify", "true"),
    await codeOf(project, "tests", "repro", task.id, "--pre-evidence", "true"),
    (await project.selfcheck(task, { test: "true", exit: 1 })).error.code,
  ];
  const counted = 'echo >> "$HOME/runs"; test -e a.txt';
  await project.selfcheck(task, { test: counted });
  refusals.push((await project.pass(task, { evidence: "true", exit: 1 })).error.code);
  await project.pass(task, { evidence: counted });

  expect(refusals).toEqual(Array(6).fill("hollow-check"));
  expect(project.read(join(project.home, "runs"))).toHaveLength(2);
});

test("a gate may pass on nothing, but may not hide its failure, and trying it runs none of its programs", async () => {
  const project = await team({ files });
  const hiding = [
    "true",
    "echo ok",
    "npm test || true",
    "npm test 2>&1 | tail -20",
    "cd api && make |tee log\n",
    "make test &",
    "npm run lint; npm test",
    "cd api && npx eslint .\npytest",
    "for f in test/*.js; do node $f >/dev/null; done",
    "npm test || node -e 0",
    "make > log; cat log",
    "npm run build && npm test | grep -v noise",
    "sh -c './lint.sh || :'",
    `cd ${project.root} && make`,
  ];
  const sound = [
    "prettier --check .",
    "for f in test/*.js; do node $f || exit 1; done",
    'test -z "$(gofmt -l .)"',
    "! grep -rn TODO .",
    "/usr/bin/curl -f localhost:1/up && echo up",
    "make | tail -1 | grep ok",
    "bash -o pipefail -c 'make | tee log'",
    "if [ -f Makefile ]; then make; fi",
    "rm -rf dist; cd api; npm test;",
    "set -e; npm run lint; npm test",
    'make; rc=$?; touch "$HOME/ran" > "$HOME/ran"; exit $rc',
  ];
  let gates = 0;
  const add = (command) => codeOf(project, "gates", "add", `g${++gates}`, "--command", command);

  expect(await each(hiding, add)).toEqual(all(hiding, "hollow-check"));
  expect(await each(sound, add)).toEqual(all(sound, undefined));
  expect(existsSync(join(project.home, "ran"))).toBe(false);
});

test("a run of no test is not a pass, and the counts are on record", async () => {
  const project = await team({ files });
  await project.ok("gates", "add", "test", "--command", "node --test");
  expect((await project.exits(1, "gates", "run")).runs).toMatchObject([{ exit: 0, flaw: "no-tests" }]);

  project.commit({ "a.test.js": 'const t = require("node:test"); t("a", () => {}); t.skip("b");\n' });

  expect((await project.ok("gates", "run")).runs).toMatchObject([{ tests: { ran: 1, failed: 0, skipped: 1 } }]);
});

test("a check that failed on a tree is proof only after three passes running, and the report names it", async () => {
  const project = await team({ files });
  const check = 'test -e new.js && echo >> "$HOME/runs" && ! grep -qx "$(wc -l < "$HOME/runs")" "$HOME/fails"';
  project.write(join(project.home, "fails"), "1\n4\n");
  await project.ok("criteria", "add", "It works", "--owner", "developer", "--check", check);
  project.commit({ "new.js": "" });
  const verify = (exit) => project.exits(exit, "criteria", "verify", "AC-1", "--by", "reviewer-1");

  await verify(1);
  await verify(1);
  await verify(0);

  expect(project.read(join(project.home, "runs"))).toHaveLength(7);
  expect((await project.exits(1, "loop")).lowered).toContainEqual(
    expect.objectContaining({ kind: "flaky", subject: "AC-1" }),
  );
});

test("a verifier's evidence that failed is not shaken off by verifying without it", async () => {
  const project = await team({ files });
  await project.ok("criteria", "add", "It works", "--owner", "developer", "--check", "test -e new.js");
  project.commit({ "new.js": "" });
  const verify = (exit, ...flags) => project.exits(exit, "criteria", "verify", "AC-1", "--by", "reviewer-1", ...flags);

  await verify(1, "--evidence", "node missing.js");
  await verify(1);
  await verify(1, "--evidence", "node app.js");
  await project.refused("criteria", "reopen", "AC-1", "--by", "reviewer-1");
  await project.ok("criteria", "reopen", "AC-1", "--reason", "A typo.");
  await verify(0);

  expect((await project.exits(1, "loop")).lowered).toContainEqual(
    expect.objectContaining({ command: "node missing.js" }),
  );
});
