import fc from "fast-check";
import { expect, test } from "vitest";
import { json } from "../../engine/agents/install/json-format.ts";
import { readSchedule } from "../../engine/automation/schedules/definition.ts";
import { repeatedKeyIn } from "../../engine/system/files/json.ts";
import { readYaml } from "../../engine/system/files/yaml.ts";
import { RUNS } from "../support/fuzz.ts";
import { team } from "../support/project.ts";

test("JSON repeats a key only where one object has it twice, however it is spelt", () => {
  const key = fc.string({ unit: fc.constantFrom(...'a"\\{}:/*\n'), maxLength: 4 });
  const holds = (key, value) => {
    const [name, text] = [JSON.stringify(key), JSON.stringify(value)];
    const escaped = [...key].map((each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
    expect(repeatedKeyIn(`[{${name}: {${name}: ${text}}}, {${name}: ${name}}]`)).toBeUndefined();
    expect(repeatedKeyIn(`{${name}: ${text},\n"${escaped}" : 1}`)).toMatch(/^line 2 gives the key .+ a second time$/);
  };
  fc.assert(fc.property(key, fc.jsonValue(), holds), RUNS);
});

test("a host's settings are not edited while they repeat a key, and a comment repeats none", () => {
  expect(json.parse('{"a": 1, // "a": {\n/* "a": " */ "b": 2,}', "it")).toEqual({ a: 1, b: 2 });
  expect(() => json.parse('{"hooks": {},\n"hooks": {}}', "it")).toThrow("line 2 gives the key hooks a second time");
});

test.each(["1: a\n'1': b", "- {a: 1,\n  a: 2}", "&k a: 1\n*k : 2", "<<: {a: 1}\n<<: {a: 2}", "true: 1\nTrue: 2"])(
  "YAML repeats a key in %j",
  (text) => expect(readYaml(text).problems).toMatchObject([{ line: 2, message: expect.stringContaining("twice") }]),
);

test.each(["*/5 * * * *", "* * * * *", "* 6 1,2 JAN MON#2", "@daily"])("unquoted, %s asks for quotes", (times) => {
  expect(readSchedule(`name: a\nschedule: ${times} # often\ncommand: echo\n`).problems).toEqual([
    { line: 2, message: expect.stringContaining(`needs quotes in YAML: write "${times}"`) },
  ]);
  expect(readSchedule(`# mine\n${times.replace("#2", "")} echo hello\n`).problems).toEqual([
    { line: 2, message: expect.stringContaining("in quotes, schedule:") },
  ]);
});

test("each way in refuses a repeated key by its name and line, and records nothing of it", async () => {
  const project = await team();
  const task = '{"role": "developer", "title": "One", "title": "Two"}';
  project.write("tasks.jsonl", `\n${task}\n`);
  project.write("issues.jsonl", '{"id": "a-1", "title": "One", "title": "Two"}\n');
  project.write("tasks.json", '{"tasks": [\n{"id": 1, "title": "One", "title": "Two"}]}');
  project.write("backlog/tasks/task-1.md", "---\ntitle: One\nassignee: @sam\ntitle: Two\n---\n");
  const call = `{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "task_add", "arguments": ${task}}}\n`;

  const said = await Promise.all([
    project.run("task", "add", "--from", "tasks.jsonl"),
    ...["issues.jsonl", "tasks.json", "backlog"].map((path) => project.run("import", path)),
    project.run("mcp", { input: call }),
  ]);

  expect(said.map(({ stdout, stderr }) => stdout + stderr)).toEqual(
    [
      "tasks.jsonl line 2 gives the key title a second time",
      "issues.jsonl line 1: it gives the key title a second time",
      "tasks.json line 2 gives the key title a second time",
      "task-1.md: it gives the key title a second time, on line 4",
      '"id":7,"error":{"code":-32602,"message":"The request gives the key title a second time',
    ].map((text) => expect.stringContaining(text)),
  );
  expect(project.events("task.added")).toEqual([]);
});
