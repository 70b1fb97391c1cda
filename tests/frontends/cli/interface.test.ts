import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NOUNS } from "../../../engine/frontends/catalog.ts";
import { Project, repository, team } from "../../support/project.ts";

const words = (line) => line.split(" ");

test("bad names and ids exit 2 with one JSON document, and nothing is matched or created", async () => {
  const project = await team();
  await project.ok("task", "add", "developer", "Login page");
  const before = project.records().length;
  const bad = [
    ["task", "show", ""],
    ...[
      "task show Login",
      "task show T-1",
      "task show t-0001",
      "task show T-0002",
      "task show develper:T-0001",
      "task add develper x",
      "task add ../x x",
    ].map(words),
    ...[
      "task next --upload-pack=x",
      "task next -- --upload-pack=x",
      "task next developer",
      "task next developer-9",
      "task add developer two words",
    ].map(words),
    ...[
      "roster add ../x",
      "init --team ../x",
      "init --base=--upload-pack=x",
      "init --agents ceo,cheff",
      "board --by nobody",
      "tsak",
      "task",
      "task lst",
      "trace Closed",
    ].map(words),
    ...[
      "task add developer x --priority P9",
      "task add developer x --paths ../y",
      "task list --limit many",
      "task set T-0001 --status blocked",
      "board --project gone",
    ].map(words),
  ];
  for (const { error } of await Promise.all(bad.map((args) => project.exits(2, ...args)))) {
    expect(error).toMatchObject({
      code: expect.not.stringMatching(/internal/),
      message: expect.stringMatching(/\S/),
      hint: expect.stringMatching(/\S/),
    });
  }
  expect(project.records()).toHaveLength(before);
});

test("any text round-trips, starts no record or entry, and cannot drive a terminal", async () => {
  const project = await team();
  const title = `a: "b" 'c' @d #e | --- 🎉 <b>\n- T-0009 [done] [P0] forged\n{"v":1}\x1b]0;x\x07`;
  const body = "---\n- T-0008 [todo] [P2] also forged\r\n$(touch pwned) `id`";

  const { task } = await project.ok("task", "add", "developer", title, "--body", body, "--accept", "one, two");

  expect((await project.ok("task", "show", task.id)).task).toMatchObject({ title, body, accept: ["one, two"] });
  expect(project.records()).toHaveLength(2);
  expect(project.read(project.tree("Roles/Developer/TaskQueue.md")).match(/^\s*- T-/gm)).toHaveLength(1);
  for (const line of [
    "task list",
    "task show T-0001",
    "board",
    "graph",
    "graph --mermaid",
    "trace T-0001",
    "ledger show",
    "loop",
  ]) {
    const { stdout } = await project.run(...words(line));
    expect(stdout, line).toContain("T-0001");
    expect(stdout.replaceAll("\n", ""), line).not.toMatch(/\p{Cc}/u);
    expect(stdout, line).not.toMatch(/^- T-000[89]/m);
  }
});

test("who acts is --by, TEAMWORK_AGENT, the doer, the worktree's holder, then the CEO, and never a queue or a prefix", async () => {
  const project = await team();
  const lastActor = () => project.records().at(-1).by;
  await project.ok("task", "add", "Tester", "One");
  expect(lastActor()).toBe("ceo");
  await project.ok("task", "next", "TESTER");
  expect(lastActor()).toBe("tester-1");
  await project.ok("task", "set", "tester", "T-0001", "--priority", "p1");
  expect(lastActor()).toBe("ceo");
  await project.ok("--by", "Architect", "task", "set", "tester-1:T-0001", "--priority", "P0");
  expect(lastActor()).toBe("architect");

  const { worktree: cwd } = await project.begin();
  expect(await project.ok("whoami", { cwd })).toMatchObject({ agent: "developer-1", task: "T-0002" });
  const env = { TEAMWORK_AGENT: "developer-2" };
  expect((await project.ok("whoami", { cwd, env })).agent).toBe("developer-2");
  expect((await project.refused("task", "add", "ceo", "x", "--by", "ceo", { env })).code).toBe("not-you");
  expect((await project.refused("task", "next", "developer-1", { env })).code).toBe("not-you");
});

test("task add --from takes keys in any order, all or nothing, and never doubles", async () => {
  const project = await team();
  const rows = [
    { role: "developer", title: "Second", key: "b", deps: ["a@review"], priority: "p1", accept: "It works, always" },
    { role: "tester", title: "First", key: "a", paths: ["src/{a,b}/**"], area: null },
  ].map((row) => JSON.stringify(row));
  project.write("bad.jsonl", `${rows.join("\n")}\n{"role":"developer","titel":"x"}\n`);
  project.write("good.jsonl", `\uFEFF${rows.join("\r\n\r\n")}`);

  expect((await project.exits(2, "task", "add", "--from", "bad.jsonl")).error.message).toMatch(/line 3.*titel/);
  expect(await project.ok("task", "add", "--from", "good.jsonl")).toMatchObject({
    created: 2,
    updated: 0,
    skipped: [],
  });
  expect((await project.ok("task", "add", "--from", "-", { input: rows[0] })).skipped).toHaveLength(1);
  expect((await project.ok("task", "add", "tester", "Again", "--key", "a")).task.id).toBe("T-0002");

  expect(project.records()).toHaveLength(2);
  expect((await project.ok("task", "show", "T-0001")).task).toMatchObject({
    ...{ id: "T-0001", role: "developer", title: "Second", status: "todo", priority: "P1", deps: ["T-0002@review"] },
    ...{ owner: null, branch: null, worktree: null, mergeCommit: null, accept: ["It works, always"] },
  });
  expect((await project.run("graph", "--format", "mermaid")).stdout).toContain("T0002 -. review .-> T0001");
});

test("lists are paged, and input past a limit is refused by the limit's name", async () => {
  const project = await team();
  const from = (row, amount = 1) => [
    "task",
    "add",
    "--from",
    "-",
    { input: `${JSON.stringify({ role: "developer", title: "x", ...row })}\n`.repeat(amount) },
  ];
  await project.ok(...from({}, 60));
  await project.ok(...words("task set T-0001 --status dropped --reason No"));

  const listed = async (flags) =>
    project.ok("task", "list", ...flags).then(({ tasks, total }) => [tasks.length, total]);
  expect(await Promise.all([[], words("--limit 0"), words("--all --limit 0"), ["tester"]].map(listed))).toEqual([
    [50, 59],
    [59, 59],
    [60, 60],
    [0, 0],
  ]);
  const message = async (row) => (await project.exits(2, ...from(row))).error.message;
  expect(await message({ title: "x".repeat(1001) })).toContain("1,000 characters");
  expect(await message({ body: "x".repeat(2 ** 20 + 1) })).toContain("1 MiB");
  expect(await message({ deps: Array(1001).fill("T-0002") })).toContain("1,000 dependencies");
  await project.ok(...from({ title: "🎉".repeat(1000) }));
});

test("settings are checked by name, read as Windows saves them, and recorded at the next write", async () => {
  const project = await team();
  const path = project.tree("Settings.json");
  const good = project.read(path);
  for (const [from, to, named] of [
    ['"LaneWip": 2', '"LaneWip": "two"', "LaneWip"],
    ['"Setup"', '"SetUp"', "Worktree.SetUp"],
    ['"Symlinks": []', '"Symlinks": ["node_modules"]', "dependency folder"],
    ["}", "", "not valid JSON"],
  ]) {
    project.write(path, good.replace(from, to));
    expect((await project.exits(2, "board")).error.message).toContain(named);
  }

  project.write(path, `\uFEFF${good.replace('"LaneWip": 2', '"LaneWip": 1').replaceAll("\n", "\r\n")}`);
  await project.ok("board");
  expect(project.events("settings.changed")).toHaveLength(1);
  await project.ok("task", "add", "developer", "One");
  expect(project.events("settings.changed").map(({ settings }) => settings.LaneWip)).toEqual([2, 1]);
  await project.ok("pulse", "--interval", "9");
  expect(JSON.parse(project.read(path))).toMatchObject({ PulseMinutes: 9, LaneWip: 1 });
});

test("the tiers have 6, 9 and 16 instances, and a vacant manager's reports go to the CEO", async () => {
  const project = repository();
  const managerOfDeveloper = async () => (await project.ok("whoami", "--by", "developer-1")).reportsTo;
  expect((await project.ok("init")).instances).toHaveLength(6);
  expect(await managerOfDeveloper()).toBe("ceo");
  expect((await project.ok("init", "--roster", "standard")).instances).toHaveLength(9);
  expect((await project.ok("init", "--roster", "full")).instances).toHaveLength(16);
  expect(await managerOfDeveloper()).toBe("cto");
  await project.ok("roster", "retire", "reviewer-2");
  expect((await project.ok("roster", "add", "reviewer", "developer")).added).toEqual(["reviewer-3", "developer-2"]);
});

test("teams share a repository, and a sole team is found after the folder is renamed", async () => {
  const project = await team({ name: "my shop" });
  const moved = join(project.folder, "renamed");
  renameSync(project.root, moved);
  project.root = moved;
  expect((await project.ok("task", "add", "developer", "First team")).task.id).toBe("T-0001");

  await project.ok("init", "--team", "night shift");
  expect((await project.exits(2, "board")).error.message).toContain("MyShop, NightShift");
  expect((await project.ok("board", { env: { TEAMWORK_TEAM: "nightshift" } })).open).toBe(0);
  expect((await project.ok("task", "--team", "MyShop", "list", "--project", moved, { cwd: project.home })).total).toBe(
    1,
  );
});

test("help needs no team, and an error goes to stderr with its next step", async () => {
  const project = new Project();
  expect(await project.run("task", "add", "--help")).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining("--priority"),
    stderr: "",
  });
  expect(await project.run("help", "review")).toMatchObject({ exit: 0, stdout: expect.stringContaining("--no-merge") });
  for (const words of [[], ["--help"], ["-h"], ["help"]]) {
    const { exit, stdout } = await project.run(...words);
    const lines = stdout.trimEnd().split("\n");
    expect({ exit, stdout }).toMatchObject({ exit: 0, stdout: expect.stringContaining("help --all") });
    expect(lines.length).toBeLessThanOrEqual(24);
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(80);
  }
  expect(await project.run("help", "revew")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("Did you mean review"),
  });
  const { stdout: all } = await project.run("help", "--all");
  for (const noun of NOUNS.keys()) expect(all).toContain(`\n  ${noun} `);
  expect(await project.run("board")).toMatchObject({
    exit: 2,
    stdout: "",
    stderr: expect.stringContaining("Run `teamwork init`."),
  });
});
