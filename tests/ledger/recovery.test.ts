import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { COPY, linesOf, rehash, rewrite } from "../faults/aftermath.ts";
import { team } from "../support/project.ts";

async function teamWithTasks(...titles) {
  const project = await team();
  for (const title of titles) await project.ok("task", "add", "developer", title);
  return project;
}

const titles = async (project) => (await project.ok("task", "list", "--all")).tasks.map(({ title }) => title);

test("after half a line, reads append nothing and a write continues the chain from the last whole record", async () => {
  const project = await teamWithTasks("One");
  appendFileSync(project.tree("Ledger.jsonl"), '{"v":1,"seq":3,"at":"20');
  const before = project.read(project.tree("Ledger.jsonl"));
  for (const read of [
    "board",
    "task list",
    "task next developer-1 --peek",
    "pulse",
    "loop",
    "ledger show",
    "ledger verify",
    "trace T-0001",
    "map",
  ]) {
    expect((await project.run(...read.split(" "))).exit, read).toBeLessThan(2);
  }
  expect(project.read(project.tree("Ledger.jsonl"))).toBe(before);

  await project.ok("task", "add", "developer", "Two");

  expect(await titles(project)).toEqual(["One", "Two"]);
  expect(project.events("ledger.repaired")).toMatchObject([{ how: "set-aside", bytes: 23 }]);
  expect(await project.ok("ledger", "verify")).toMatchObject({ intact: true, records: 4, problems: [] });
});

test("whole lines cut from the end are detected, no command hides it, and restore brings them back", async () => {
  const project = await teamWithTasks("One", "Two");
  rewrite(project, linesOf(project).slice(0, -1));
  rmSync(project.tree("Runtime"), { recursive: true });

  for (const words of ["task add developer Three", "task list", "init"]) {
    expect((await project.exits(2, ...words.split(" "))).error.code).toBe("ledger-cut");
  }
  expect((await project.exits(1, "loop")).reasons).toMatchObject([
    { code: "ledger-broken", fix: "teamwork ledger restore" },
  ]);
  rmSync(project.tree("Head"), { recursive: true });
  expect((await project.exits(1, "ledger", "verify")).intact).toBe(false);

  await project.ok("ledger", "restore");
  expect(await titles(project)).toEqual(["One", "Two"]);
  await project.ok("ledger", "verify");
});

test("a changed line behind the snapshot stops writes, names its number, and is kept by restore", async () => {
  const project = await teamWithTasks("One");
  await project.ok("task", "add", "developer", "Two", "--body", "word ".repeat(20_000));
  const tampered = linesOf(project).map((line) => line.replace('"One"', '"Won"'));
  rewrite(project, tampered);

  expect((await project.exits(2, "task", "add", "developer", "Three")).error.message).toContain("line 2");
  expect((await project.exits(1, "loop")).reasons[0].message).toContain("line 2");

  const { keptAt } = await project.ok("ledger", "restore");
  expect(linesOf(project, project.tree(keptAt))).toEqual(tampered);
  expect(await titles(project)).toEqual(["One", "Two"]);
});

test("history that is rewritten and rehashed is caught by the known head, and failing that by a landing's trailer", async () => {
  const project = await teamWithTasks("One");
  await project.land({ "a.txt": "a" });
  const original = linesOf(project);
  const forge = (from, to) => {
    const forged = rehash(original.map((line) => line.replace(from, to)));
    rewrite(project, forged);
    rewrite(project, forged, COPY);
  };

  forge('"One"', '"Won"');
  expect((await project.exits(1, "ledger", "verify")).problems.join()).toContain("rewritten");
  rmSync(project.tree("Head"), { recursive: true });
  expect((await project.exits(1, "ledger", "verify")).problems.join()).toMatch(/Commit \w+ cites record/);
  forge('"name":"Shop"', '"name":"Shoq"');
  expect((await project.exits(1, "ledger", "verify")).problems.join()).toMatch(/Commit \w+ cites record/);
});

test("after git clean, restore brings back the ledger, the settings and the views", async () => {
  const project = await team();
  project.configure({ LaneWip: 5 });
  await project.ok("task", "add", "developer", "One");
  project.git("clean", "-fdxq");

  expect((await project.exits(2, "task", "list")).error.hint).toContain("teamwork ledger restore");
  await project.ok("ledger", "restore");

  expect(await titles(project)).toEqual(["One"]);
  expect(JSON.parse(project.read(project.tree("Settings.json"))).LaneWip).toBe(5);
  expect(project.read(project.tree("Roles/Developer/TaskQueue.md"))).toContain("One");
  expect(project.git("status", "--porcelain")).toBe("");
});

test("records gone from both files need --accept-loss, which records the gap and reuses no landed id", async () => {
  const project = await teamWithTasks("One");
  const kept = linesOf(project);
  await project.land({ "a.txt": "a" });
  rewrite(project, kept);
  rewrite(project, kept, COPY);

  expect((await project.refused("ledger", "restore")).hint).toContain("--accept-loss");
  await project.ok("ledger", "restore", "--accept-loss", "The disk failed.");

  expect(project.events("ledger.gap")).toMatchObject([{ after: 2, reason: "The disk failed." }]);
  expect((await project.ok("task", "add", "developer", "Three")).task.id).toBe("T-0003");
  expect((await project.ok("ledger", "verify")).gaps).toHaveLength(1);
});

test("a copy that fell behind is caught up by the next writer", async () => {
  const project = await teamWithTasks("One");
  rmSync(`${project.root}/.git/Teamwork`, { recursive: true });
  project.write(".git/Teamwork", "in the way");
  await project.ok("task", "add", "developer", "Two");
  rmSync(`${project.root}/.git/Teamwork`);
  await project.ok("task", "add", "developer", "Three");

  expect(linesOf(project, COPY)).toEqual(linesOf(project));
});

test("a newer format is refused with a word to upgrade", async () => {
  const project = await team();
  appendFileSync(project.tree("Ledger.jsonl"), '{"v":2,"seq":2}\n');

  expect((await project.exits(2, "task", "list")).error).toMatchObject({
    code: "ledger-newer",
    hint: "Upgrade teamwork.",
  });
});

test("damaged or deleted snapshots, history and views lose nothing", async () => {
  const project = await team();
  await project.ok("task", "add", "developer", "Gone", "--key", "gone");
  await project.ok("task", "set", "T-0001", "--status", "dropped", "--reason", "No need.");
  await project.ok("task", "add", "developer", "Kept", "--body", "word ".repeat(20_000));
  const look = async () => [
    await project.ok("task", "list", "--all"),
    await project.ok("task", "show", "T-0002"),
    await project.ok("trace", "T-0001"),
  ];
  const before = await look();
  const cached = () => glob.sync("Runtime/State*/*", { cwd: project.tree(), absolute: true });
  expect(cached().length).toBeGreaterThan(2);

  const harms = [
    (path) => path.endsWith("Snapshot") && writeFileSync(path, readFileSync(path, "utf8").replace('"Kept"', '"Fake"')),
    (path) => path.endsWith("Snapshot") || rmSync(path),
    (path) => path.endsWith("Snapshot") || writeFileSync(path, readFileSync(path, "utf8").replace('"Gone"', '"Fake"')),
    (path) => writeFileSync(path, Buffer.alloc(readFileSync(path).length)),
  ];
  for (const harm of harms) {
    await project.ok("task", "add", "developer", "Gone", "--key", "gone");
    for (const path of cached()) harm(path);
    expect(await look()).toEqual(before);
  }

  const views = glob.sync("**/*.md", { cwd: project.tree(), absolute: true });
  const written = views.map((path) => project.read(path).replace(/<!--.*-->/g, ""));
  for (const path of [...views, project.tree("Runtime")]) rmSync(path, { recursive: true });
  await project.ok("task", "add", "developer", "Gone", "--key", "gone");
  expect(views.map((path) => project.read(path).replace(/<!--.*-->/g, ""))).toEqual(written);
  expect(readdirSync(project.tree()).filter((name) => !/^[A-Z.]/.test(name))).toEqual([]);
});
