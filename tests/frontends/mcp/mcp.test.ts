import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { CLI, REPOSITORY, repository, team } from "../../support/project.ts";

async function connect(project, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  const server = { command: process.execPath, args: [CLI, "mcp", ...flags], cwd: project.root, env: project.env };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { content, isError, structuredContent } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, isError, json: structuredContent };
  };
  return { call, tools: (await client.listTools()).tools };
}

test("a task is claimed; the server finds a team made later, and follows what others do to it", async () => {
  const project = repository();
  const { call } = await connect(project);
  expect(await call("board")).toMatchObject({ isError: true, text: expect.stringContaining("teamwork init") });
  await project.ok("init", "--agents", "ceo,developer,reviewer");
  await call("task_add", { role: "developer", title: "First", paths: ["src/**"] });
  await project.ok("task", "add", "developer", "Second");

  const claims = await Promise.all([1, 2, 3].map(() => call("task_next", { agent: "developer-1" })));
  expect(claims.map(({ text }) => /^T-\d+|at its limit/.exec(text.replace(/^developer-1 is /, ""))[0])).toEqual([
    "T-0001",
    "T-0002",
    "at its limit",
  ]);
  expect(claims.some(({ isError }) => isError)).toBe(false);
  expect(project.records().at(-1).by).toBe("developer-1");
  const { json } = await call("read", { command: "task show", input: { task: "T-0001" }, json: true });
  expect(json).toEqual(await project.ok("task", "show", "T-0001"));

  for (const folder of [".pi", ".git/Teamwork"]) rmSync(join(project.root, folder), { recursive: true });
  await project.ok("init", "--agents", "ceo,developer,reviewer");
  expect((await call("task_list")).text).toContain("No open tasks");
});

test("3,000 tasks are listed as a short page", async () => {
  const project = await team();
  const input = Array.from({ length: 3000 }, (_, at) => `{"role":"developer","title":"Task ${at}"}`).join("\n");
  await project.ok("task", "add", "--from", "-", { input });
  const { call } = await connect(project);
  const { text } = await call("task_list");
  expect(text.split("\n")).toHaveLength(21);
  expect(text).toMatch(/2980|3000/);
  expect((await call("task_list", { limit: 0 })).text.split("\n")).toHaveLength(201);

  const [state] = readdirSync(project.tree("Runtime")).filter((name) => /^State/.test(name));
  rmSync(project.tree(`Runtime/${state}`), { recursive: true });
  expect((await call("task_show", { task: "T-0007" })).text).toContain("Task 6");
});

test("without --allow-runs nothing runs, whichever tool is asked; with it, a pass lands", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "a" });
  const mark = join(project.folder, "ran");
  await project.ok("gates", "add", "mark", "--command", `touch ${mark}`);
  const pass = {
    command: "review",
    input: { task: task.id, result: "PASS", evidence: "test -e .git" },
    by: "reviewer-1",
  };
  const { call, tools } = await connect(project);
  const records = project.records().length;

  expect(tools.map(({ name }) => name)).not.toContain("run");
  for (const request of [
    pass,
    ...["gates run", "verify", "repo", "doctor", "ledger export"].map((command) => ({ command })),
    { command: "answer", input: { id: "W-0001", text: "yes" } },
    { command: "workflow continue", input: { runId: "W-0001" } },
    { command: "pulse", input: { tend: true } },
    { command: "start", input: { agent: "ceo" } },
    { command: "send", input: { to: "ceo", file: "README.md" } },
  ]) {
    for (const tool of ["read", "write"]) expect((await call(tool, request)).text).toContain("--allow-runs");
  }
  expect((await call("pulse", { every: "1m" })).text).toContain("--allow-runs");
  expect((await call("write", { command: "up" })).text).toContain("not served");
  expect((await call("read", { command: "log", input: { text: "x" } })).text).toContain("Call the write tool");
  expect([existsSync(mark), project.records().length]).toEqual([false, records]);
  expect(await call("write", { ...pass, input: { next: true } })).toMatchObject({ isError: false });

  const full = await connect(project, "--allow-runs");
  expect((await full.call("write", pass)).text).toContain("Call the run tool");
  expect((await full.call("run", { ...pass, json: true })).json.task.status).toBe("done");
  expect(existsSync(mark)).toBe(true);
  expect(full.tools.length).toBeLessThanOrEqual(15);
  expect(Buffer.byteLength(JSON.stringify(full.tools))).toBeLessThanOrEqual(12_000);
  const readOnly = full.tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
  expect(readOnly.sort()).toEqual(["board", "help", "load", "loop", "read", "task_list", "task_show"]);
});

test("bad input gets the command's own words, and nothing can take over the server's streams", async () => {
  const project = await team();
  const { call } = await connect(project);
  for (const [tool, args, words] of [
    ["task_show", { task: "7" }, "a task id such as T-0007"],
    ["task_next", { agent: "developer-1", colour: 1 }, "colour"],
    ["read", { command: "nope" }, "no command"],
    ["help", { command: "teamwork task list" }, "such as `task set`"],
    ["write", {}, "No command was named"],
    ["read", { command: "task list", input: '{"all":true}' }, "not an object"],
    ["read", { command: "status", input: { watch: true } }, "process of its own"],
    ["write", { command: "log", input: { text: "-" } }, "no standard input"],
    ["write", { command: "handoff save" }, "no standard input"],
  ]) {
    expect(await call(tool, args)).toMatchObject({ isError: true, text: expect.stringContaining(words) });
  }
  expect(JSON.parse((await call("help", { command: "task set" })).text).input.required).toEqual(["task"]);

  await project.ok("ask", "Which?");
  await (await connect(project, "--allow-runs")).call("run", {
    command: "answer",
    input: { id: "Q-0001", text: "This" },
  });
  expect(project.records().at(-1).by).toBe("ceo");
  expect(await project.run("mcp")).toMatchObject({ exit: 0, stdout: "" });
});

test("only the commands that the server withholds can move a workflow on", () => {
  const folder = join(REPOSITORY, "engine/commands");
  const drivers = readdirSync(folder).filter(
    (name) => name.endsWith(".ts") && /workflows\/(drive|waiting)\.ts/.test(readFileSync(join(folder, name), "utf8")),
  );
  // A new one must declare an effect beyond `records`.
  expect(drivers.filter((name) => !/^(workflow|cron|answer)\b/.test(name))).toEqual([]);
  expect(drivers).toContain("answer.ts");
});
