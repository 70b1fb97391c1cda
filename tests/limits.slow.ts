import { spawn } from "node:child_process";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text as streamText } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseInput } from "../engine/commands/core/execute.ts";
import { fieldsOf, shapeOf } from "../engine/commands/core/signature.ts";
import { allCommands } from "../engine/frontends/catalog.ts";
import { reaches } from "../engine/team/access.ts";
import { flagOf } from "../engine/text.ts";
import { CLI, REPOSITORY, team } from "./support/project.ts";

const MIB = 1024 * 1024;
const HEAP = "--max-old-space-size=96";

/** As the manual states them: the words that name each, and the most that passes. */
const TITLE = ["1,000 characters for a title", 1000];
const COMMAND = ["100 KiB for a command", 100 * 1024];
const TEXT = ["1 MiB for a text", MIB];

const past = ([, most]) => "a".repeat(most + 1);
const ids = (length) => Array.from({ length }, (_, at) => `T-${1000 + at}`);
const naming = (words) => expect.stringContaining(`over the limit of ${words}`);

const project = await team();
project.env.NODE_OPTIONS = HEAP;
await project.ok("task", "add", "developer", "First");
const ledger = project.read(project.tree("Ledger.jsonl"));

function expectNothingWritten() {
  expect(project.read(project.tree("Ledger.jsonl"))).toBe(ledger);
}

async function refusedBy(words, ...args) {
  const { error } = await project.exits(2, ...args);
  expect(`${error.message}\n${error.detail}`, args.join(" ").slice(0, 100)).toEqual(naming(words));
  expect(error.message.length).toBeLessThan(1000);
  expectNothingWritten();
}

/** A file of this many zero bytes, which takes no room on the disk. */
function sparse(path, bytes) {
  project.write(path, "");
  truncateSync(join(project.root, path), bytes);
  return path;
}

const fields = (await allCommands()).flatMap((command) => {
  const shape = shapeOf(command);
  return fieldsOf(shape).map((field) => {
    const name = command.args?.includes(field.key) ? `<${field.key}>` : flagOf(field.key);
    const objection = (value) => shape[field.key].safeParse(field.many ? [value] : value).error?.issues[0].message;
    const limit =
      field.kind === "text" && [TITLE, COMMAND, TEXT].find((each) => objection(past(each))?.includes(each[0]));
    return { ...field, command, name, objection, limit };
  });
});

/** One call for each limit of each field, with `a` repeated or a list of that length in it. */
const walk = fields.flatMap(({ command, key, name, many, limit }) =>
  [
    limit && { words: limit[0], length: limit[1] + 1, many },
    many && { words: "1,000", length: 1001, list: true },
  ].flatMap((call) => (call ? { ...call, command, key, name } : [])),
);

function inputOf({ key, length, many, list }) {
  const value = list ? Array(length).fill("a") : "a".repeat(length);
  return { [key]: many ? [value] : value };
}

describe("every field of every command", () => {
  test("takes a text up to a stated limit, or only a short name or id", () => {
    for (const { command, name, limit, objection } of fields.filter((field) => field.kind === "text")) {
      const where = `${command.name} ${name}`;
      if (limit) expect(objection("a".repeat(limit[1])) ?? "", where).not.toContain("limit");
      else for (const text of [past(TITLE), `T-${"1".repeat(1000)}`]) expect(objection(text), where).toBeDefined();
    }
    expect(walk.length).toBeGreaterThan(150);
  });

  test("counts a title in characters and a text in bytes", () => {
    const { objection: title } = fields.find(({ limit }) => limit === TITLE);
    const { objection: text } = fields.find(({ limit }) => limit === TEXT);
    expect([title("😀".repeat(1000)), text("é".repeat(MIB / 2))]).toEqual([undefined, undefined]);
    expect([title("😀".repeat(1001)), text(`${"é".repeat(MIB / 2)}a`)]).toEqual([naming(TITLE[0]), naming(TEXT[0])]);
  });

  test("is refused past its limit, by the limit's name and its own", () => {
    for (const call of walk) {
      const refusal = new RegExp(`${call.name} is [^;]*over the limit of ${call.words}`);
      expect(() => parseInput(call.command, inputOf(call)), call.command.name).toThrow(refusal);
    }
  });

  test("through the library", async () => {
    const calls = walk.filter(({ command, key }) => reaches(command.access, "library") && key !== "every");
    const script = `
      const team = await (await import(${JSON.stringify(join(REPOSITORY, "dist/index.js"))})).openTeam();
      for (const call of ${JSON.stringify(calls.map((call) => ({ ...call, command: call.command.name })))})
        console.log(JSON.stringify((await team.run(call.command, (${inputOf})(call))).json.error.message));
      await team.close();`;
    const child = spawn(process.execPath, ["--input-type=module"], { cwd: project.root, env: project.env });
    child.stdin.end(script);
    const messages = (await streamText(child.stdout)).trimEnd().split("\n");
    expect(messages).toEqual(calls.map(({ words }) => naming(words)));
    expectNothingWritten();
  });

  test("through MCP", async () => {
    const client = new Client({ name: "test", version: "1" });
    const server = { command: process.execPath, args: [CLI, "mcp"], cwd: project.root, env: project.env };
    await client.connect(new StdioClientTransport(server));
    onTestFinished(() => client.close());
    // A mebibyte a call is slow, and the fields of one command take the same way.
    for (const call of new Map(
      walk.map((each) => [`${each.command.name.split(" ")[0]} ${each.words}`, each]),
    ).values()) {
      const request = { name: "write", arguments: { command: call.command.name, input: inputOf(call) } };
      expect(await client.callTool(request)).toMatchObject({ isError: true, content: [{ text: naming(call.words) }] });
    }
    expectNothingWritten();
  });
});

test("flags", async () => {
  await refusedBy(TITLE[0], "task", "add", "developer", past(TITLE));
  await refusedBy(COMMAND[0], "gates", "add", "test", "--command", past(COMMAND));
  await refusedBy("1,000 dependencies", "task", "set", "T-0001", "--deps", ids(1001).join());
});

describe("files", () => {
  test("of tasks hold each to a task's limits", async () => {
    for (const [words, terms] of [
      [TITLE[0], { title: past(TITLE) }],
      [TEXT[0], { body: past(TEXT) }],
      ["1,000 dependencies", { deps: ids(1001) }],
    ]) {
      const tasks = [{ title: "Fine" }, { title: "Not", ...terms }];
      project.write("tasks.jsonl", tasks.map((task) => JSON.stringify({ role: "developer", ...task })).join("\n"));
      await refusedBy(words, "task", "add", "--from", "tasks.jsonl");
    }
  });

  test("that hold a text are held to its limit", async () => {
    project.write("long.txt", past(TEXT));
    for (const file of ["long.txt", sparse("huge.txt", 400 * MIB)]) {
      await refusedBy(TEXT[0], "send", "ceo", "--file", file);
      await refusedBy(TEXT[0], "skill", "create", "notes", "--for", "Notes", "--file", file);
    }
    project.write("report.json", JSON.stringify({ summary: past(TEXT) }));
    await refusedBy(TEXT[0], "review", "T-0001", "--by", "reviewer-1", "--result", "fail", "--report", "report.json");
  });

  test("over 512 MiB are not read", async () => {
    const huge = (name) => sparse(name, 512 * MIB + 1);
    await refusedBy("512 MiB", "task", "add", "--from", huge("huge.jsonl"));
    await refusedBy("512 MiB", "import", "huge.jsonl");
    await refusedBy("512 MiB", "import", huge("huge.json"));
    await refusedBy("512 MiB", "review", "T-0001", "--by", "reviewer-1", "--result", "fail", "--report", "huge.json");
    const { errors } = await project.exits(1, "workflow", "validate", huge("huge.yaml"));
    expect(errors).toMatchObject([{ message: naming("1 MiB for YAML") }]);
  });

  test("of settings", async () => {
    const path = project.tree("Settings.json");
    const before = project.read(path);
    onTestFinished(() => project.write(path, before));
    for (const [words, text] of [
      ["1 MiB", before + " ".repeat(MIB)],
      ["64 levels", "[".repeat(100_000)],
      [COMMAND[0], JSON.stringify({ Base: "main", NotifyCommand: past(COMMAND) })],
    ]) {
      project.write(path, text);
      await refusedBy(words, "task", "add", "developer", "Second");
    }
  });
});

test.each([
  [TEXT[0], ["handoff", "save", "ceo"]],
  [TEXT[0], ["remember", "ceo", "-"]],
  [TEXT[0], ["send", "ceo", "--file", "-"]],
  ["512 MiB", ["task", "add", "--from", "-"]],
])("standard input that never ends is cut off at %s for %j", async (words, args) => {
  const child = spawn(process.execPath, [CLI, "--json", ...args], { cwd: project.root, env: project.env });
  const block = Buffer.alloc(MIB, "a");
  const endless = new Readable({ read: () => endless.push(block) });
  endless.pipe(child.stdin).on("error", () => endless.destroy());
  expect(JSON.parse(await streamText(child.stdout)).error.message).toEqual(naming(words));
  expectNothingWritten();
});

const laughs = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${Array(9).fill(`*k${at}`)}]`);
const YAML = {
  "1 MiB": `a: ${past(TEXT)}\n`,
  "64 levels": `a: ${"[".repeat(65)}${"]".repeat(65)}\n`,
  "1,000 aliases": `a:\n${ids(1001)
    .map((id) => `  - &${id} a\n  - *${id}\n`)
    .join("")}`,
  "100 aliases": `k0: &k0 [a]\n${laughs.join("\n")}\n`,
};

test.each(Object.entries(YAML))(
  "YAML past %s is named in a workflow, a schedule and an import",
  async (words, yaml) => {
    project.write("flow.yaml", yaml);
    project.commit({ ".agents/cron/nightly.yaml": yaml });
    project.write("yaml/tasks/task-1 - One.md", `---\nid: task-1\n${yaml}---\n`);
    for (const args of [
      ["workflow", "validate", "flow.yaml"],
      ["cron", "list"],
      ["import", "yaml", "--dry-run"],
    ]) {
      const { stdout, stderr } = await project.run(...args);
      expect(stdout + stderr, args.join(" ")).toEqual(naming(words));
    }
    expectNothingWritten();
  },
);

test("an import leaves out what is past a limit, names it, and takes the rest", async () => {
  const shop = await team();
  shop.env.NODE_OPTIONS = HEAP;
  const others = ids(1001).map((id) => ({ id, title: id }));
  const records = [
    { id: "text", title: "Text", description: past(TEXT) },
    { id: "points", title: "Points", acceptance_criteria: ids(1001), testStrategy: ids(1001) },
    { id: "title", title: past(TITLE) },
    { id: "deps", title: "Deps", dependencies: ids(1001) },
    ...others,
  ];
  shop.write("issues.jsonl", records.map((record) => JSON.stringify(record)).join("\n"));
  shop.write("tasks.json", JSON.stringify({ tasks: records }));
  for (const file of ["issues.jsonl", "tasks.json"]) {
    expect(await shop.ok("import", file)).toMatchObject({
      created: 1003,
      skipped: [{ reason: naming(TEXT[0]) }, { reason: naming("1,000 acceptance points") }],
      warnings: [{ reason: expect.stringContaining("1,000 characters") }, { reason: naming("1,000 dependencies") }],
    });
  }
  shop.write("backlog/tasks/task-1 - Text.md", past(TEXT));
  shop.write("backlog/tasks/task-2 - Lines.md", "\n".repeat(4 * MIB + 1));
  const { created, skipped } = await shop.ok("import", "backlog");
  expect([created, skipped]).toMatchObject([0, [{ reason: naming(TEXT[0]) }, { reason: naming("4 MiB") }]]);
  for (const { title, deps } of shop.events("task.added"))
    expect(Math.max(title.length, deps.length)).toBeLessThan(1001);
});

test("a hand edit past a limit is rejected by the limit's name, and only that is recorded", async () => {
  const shop = await team();
  shop.env.NODE_OPTIONS = HEAP;
  const type = (path, text) => shop.write(shop.tree(path), `${shop.read(shop.tree(path))}${text}\n`);
  type("Roles/Developer/TaskQueue.md", `- ${past(TITLE)}\n- Body\n  > ${past(TEXT)}\n- Deps\n  - Deps: ${ids(1001)}`);
  type("Roles/Developer/ShortTermMemory.md", `- ${"\\*".repeat(MIB + 1)}\n- Tags\n  - Tags: ${ids(1001)}`);
  type("TeamMap.md", `\n${past(TEXT)}`);
  const before = shop.records().length;
  await shop.exits(1, "sync");
  const events = shop.records().flatMap((record, at) => (at < before ? [] : record.events));
  expect(events.map(({ type, why }) => `${type}: ${/limit of (\S+ \w+)/.exec(why)?.[1]}`).sort()).toEqual(
    ["1 MiB", "1 MiB", "1 MiB", "1,000 characters", "1,000 dependencies", "1,000 tags"].map(
      (words) => `edit.rejected: ${words}`,
    ),
  );
});
