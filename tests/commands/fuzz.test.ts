import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { coerce, fieldsOf, shapeOf } from "../../engine/commands/core/signature.ts";
import { allCommands } from "../../engine/frontends/catalog.ts";
import { Embedded } from "../../engine/frontends/embedded.ts";
import { reaches } from "../../engine/team/access.ts";
import { team } from "../support/project.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 10);

/** Besides those whose effect is `runs`: they start or end processes, set up the machine, or use the network. */
const LEFT_OUT =
  /^(down|init|repo|commit|install|uninstall|refresh|doctor|ci|remote|code-scanning$|store|join|pr open|ledger (export|restore))/;

const AGENTS = ["ceo", "ceo", "developer-1", "developer-2", "reviewer-1", "architect-1"];

const PLAUSIBLE = [
  ...["ceo", "developer", "developer-1", "Developer-2", "reviewer-1", "tester", "cto", "user"],
  ...["T-0001", "T-0002", "T-0003", "T-0004", "developer:T-0002", "T-0001@review", "T-0002,T-0003", "T-999999999"],
  ...["AC-1", "AC-2", "TS-0001", "D-0001", "Q-0001", "RL-0001", "MEM-0001", "O-0001", "W-0001", "P-0001", "R-0001"],
  ...["Round each share", "yes", "no", "1", "true", "src/**", "README.md", "tasks.jsonl", "backlog", "."],
];

const HOSTILE = [
  ...["", " ", "\n", "\0", "\ud800", "\ufeff", "\x1b[2J", "\u202eabc", "😀", "İß", "a\r\nb", "a\tb", "%00", "$&"],
  ...["__proto__", "constructor", "toString", "AC-constructor", "Closed", "Decisions", "key:1", "messages:0"],
  ...["../x", "a/../b", "--upload-pack=x", "$(x)", "'", '"', "\\", "{", "{a,b", "[", "(", "*", "**/{", "!a", "a:b"],
  ...["- T-0001 [done] [P0] x", "<!-- seal 0 -->", "```", "| a |", '"}\n{"v":1', "me@example.invalid", "/home/x/y"],
  ...["x".repeat(300), "é ".repeat(499), "a\n".repeat(3000), "9".repeat(400), "1e9", "0x10", "1.5.2", "-1"],
];

const NUMBERS = [0, 1, 2, 3, 5, 60, 0.001, -1, 2 ** 31, 2 ** 53 - 1, 1e300, Number.NaN, Infinity];

const cyclic = [];
cyclic.push({ cyclic });
const nested = JSON.parse(`${"[".repeat(50_000)}${"]".repeat(50_000)}`);
const OTHER = [true, false, null, 10n, {}, [], [[]], Object.create(null), { toString: 1 }, cyclic, nested];

/** Mostly what the field's schema lets through, so that the rules behind it are reached. */
function valueFor(field, schema) {
  const wrap = (value) => (field.many ? [value] : value);
  const passes = (value) => schema.safeParse(coerce(field, wrap(value))).success;
  const pools = [[...PLAUSIBLE, ...(field.choices ?? []), true, ...NUMBERS], PLAUSIBLE, HOSTILE]
    .map((pool) => pool.filter(passes))
    .filter((pool) => pool.length > 0)
    .map((pool) => ({ weight: 8, arbitrary: fc.constantFrom(...pool) }));
  const anything = fc.oneof(fc.constantFrom(...HOSTILE, ...NUMBERS, ...OTHER), fc.string({ unit: "binary" }));
  const one = fc.oneof(...pools, { weight: 1, arbitrary: anything });
  return field.many ? fc.oneof(one, fc.array(one, { maxLength: 3 })) : one;
}

function callsOf(command) {
  const shape = shapeOf(command);
  const entries = fieldsOf(shape).map((field) => {
    const value = valueFor(field, shape[field.key]);
    const often = field.required || command.args?.includes(field.key);
    const absent = { weight: field.required ? 0 : often ? 1 : 12, arbitrary: fc.constant(undefined) };
    return [field.key, fc.oneof(absent, { weight: 4, arbitrary: value })];
  });
  const by = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(undefined, ...AGENTS) },
    { weight: 1, arbitrary: fc.constantFrom(...HOSTILE) },
  );
  return fc.record({ input: fc.record(Object.fromEntries(entries)), by });
}

const OPENING = [
  ...["First", "Second", "Third", "Fourth"].map((title) => ["task add", { role: "developer", title }]),
  ["task next", { agent: "developer-1" }],
  ["criteria add", { text: "It is legible", owner: "developer", manual: true }],
  ["tests add", { layer: "unit", command: "test -e .git" }],
  ["dispute open", { against: "developer-1", topic: "Scope", evidence: "The brief" }],
  ["ask", { text: "Which?", option: ["a", "b"] }],
  ["redline record", { agent: "developer-2", text: "Unsafe" }],
  ["remember", { agent: "developer-1", text: "Use pnpm" }],
];

test("any input to any command gives a result or a refusal, and the ledger still verifies", async () => {
  const project = await team();
  project.write("tasks.jsonl", '{"role":"developer","title":"From a file"}\n');
  project.write("backlog/tasks/task-1 - One.md", "---\nid: task-1\ntitle: One\n---\n");
  for (const [name, value] of Object.entries({ ...project.env, XDG_STATE_HOME: project.home })) vi.stubEnv(name, value);
  const resident = new Embedded();
  onTestFinished(() => resident.close().finally(vi.unstubAllEnvs));
  const all = await allCommands();
  const run = (command, input, by) => resident.execute(command, input, { cwd: project.root, env: project.env, by });
  const named = (name) => all.find((command) => command.name === name);
  for (const [name, input] of OPENING) expect((await run(named(name), input)).json).not.toHaveProperty("error");

  const commands = all.filter(
    (each) => reaches(each.access, "library") && each.access.effect !== "runs" && !LEFT_OUT.test(each.name),
  );
  const calls = commands.map((command, at) => fc.sample(callsOf(command), { seed: SEED + at, numRuns: ROUNDS }));
  const faults = new Map();
  const answered = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, command] of commands.entries()) {
      const { input, by } = calls[at][round];
      // One without fields has the same answer to the same state, and `tend` runs workflows.
      if (input.tend || (round % 5 > 0 && Object.keys(input).length === 0)) continue;
      const { failed, json, text } = await run(command, input, by);
      const { code, message, hint, detail } = JSON.parse(JSON.stringify(json)).error ?? {};
      if (!failed) answered.add(command.name);
      else if (/^(internal|system)-error$/.test(code) || !hint)
        faults.set(`${command.name}: ${message.slice(0, 60)}`, detail?.split("\n", 4).join());
      expect(text()).toBeTypeOf("string");
    }
  }
  expect(Object.fromEntries(faults)).toEqual({});
  expect(answered.size).toBeGreaterThan(commands.length * 0.6);

  expect(await project.ok("ledger", "verify")).toMatchObject({ intact: true, problems: [] });
  const { json: listed } = await run(named("task list"), { all: true, limit: 0 });
  rmSync(project.tree("Runtime"), { recursive: true });
  expect((await project.ok("task", "list", "--all", "--limit", "0")).tasks).toEqual(listed.tasks);
  // Saved again by an editor, no view that holds this text reads as edited.
  for (const path of ["Roles/Developer/TaskQueue.md", "Roles/Developer/ShortTermMemory.md", "Disputes.md"])
    project.write(project.tree(path), project.read(project.tree(path)).replaceAll("\n", "\r\n"));
  await project.ok("sync");
  expect(project.records().filter(({ by }) => by === "hand-edit")).toEqual([]);
});
