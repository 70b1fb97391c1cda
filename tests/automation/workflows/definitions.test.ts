import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { compile } from "../../../engine/automation/workflows/compile.ts";
import { workflowJsonSchema } from "../../../engine/automation/workflows/schema.ts";
import { readYaml } from "../../../engine/system/files/yaml.ts";
import { REPOSITORY } from "../../support/project.ts";
import { chain, human, note, shell, slot } from "./support.ts";

const messages = (definition) => compile(stringify(definition)).problems.map(({ message }) => message);

test("one pass names every error with its line", () => {
  const { graph, problems } = compile(`name: broken
initialState: a
terminalStates: [done, island]
colour: red
states:
  - id: a
    onEnter:
      - { kind: shout }
      - kind: shell
        options: { command: "echo ${slot("vars.x")}" }
      - kind: note
        options: { message: "${slot("env.HOME")} ${slot("vars.y")} ${slot("what")}" }
  - id: b
  - id: done
  - id: island
transitions:
  - { from: a, to: nowhere, guard: { kind: shell } }
  - { from: a, to: b }
  - { from: b, to: done, guard: action-ok }
  - { from: b, to: a }
`);
  expect(graph).toBeUndefined();
  expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
    "4 unknown key colour",
    '8 states.0.onEnter.0.kind is "shout": expected one of note, shell, agent, human, gates, ship, workflow',
    `10 ${slot("vars.x")} is a template inside a command: write "$x"`,
    `12 ${slot("env.HOME")} is not listed in env.allow`,
    `12 ${slot("vars.y")} is not declared in vars`,
    `12 ${slot("what")} is unknown: use vars.X, env.X, runId, workflow, state, iteration, run, task, trigger`,
    "15 the end island is unreachable from a",
    "17 transitions.0.guard.options is required",
    "17 there is no state nowhere",
    "20 unbounded loop through a, b: set iterationBound",
  ]);
});

test("dead ends, shadowed transitions and choices that nobody offers are errors", () => {
  const base = chain([human("Go?", ["yes"]), []]);
  const toDone = { from: "s0", to: "done" };
  const maybe = { kind: "choice", options: { choice: "maybe" } };
  expect(messages({ ...base, transitions: [{ from: "s0", to: "s1", guard: maybe }, toDone, toDone] })).toEqual([
    "no end can be reached from s1",
    "no human action offers the choice maybe before s0 is left",
    "this is never taken: an earlier way out of s0 always passes",
  ]);
});

test("the shell's own braces, and an escaped template, are left alone", () => {
  expect(messages(chain([shell(`echo "${slot("HOME:-x")}"`), note(`$${slot("literal")}`)]))).toEqual([]);
});

test("a value that looks like a number stays as it was written", () => {
  const { graph } = compile(`name: deploy
vars: { version: 1.10, zip: 007, commit: 1234e56, count: 3 }
initialState: a
terminalStates: [a]
states: [{ id: a, onEnter: [{ kind: shell, options: { command: x, timeout: 1.50 } }] }]`);

  expect(graph.vars.map(({ command }) => command)).toEqual(["1.10", "007", "1234e56", "3"]);
  expect(graph.nodes[0].enter[0].options.timeout).toBe(1.5);
});

test("names may be in any script, and are never a path", () => {
  expect(messages(chain([], { name: "prüfung-检查" }))).toEqual([]);
  expect(messages(chain([], { name: "../up" }))).toHaveLength(1);
});

test("a list of actions, a command and a variable each have a limit", () => {
  const long = "x".repeat(100 * 1024 + 1);
  expect(messages(chain([Array.from({ length: 1001 }, () => note("x")), shell(long)], { vars: { v: long } }))).toEqual(
    ["1,000 actions", "100 KiB for a command", "100 KiB for a value"].map((limit) => expect.stringContaining(limit)),
  );
});

test("YAML over a limit is refused by the limit's name", () => {
  const first = (text) => readYaml(text).problems[0]?.message;
  const bomb = [
    "a0: &a0 [x, x]",
    ...Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`),
  ];
  expect(first(`a: ${"x".repeat(1024 * 1024)}`)).toMatch("1 MiB");
  expect(first("[".repeat(20_000))).toMatch("64 levels");
  expect(first(`${"[".repeat(64)}${"]".repeat(64)}`)).toBeUndefined();
  expect(first(`${"[".repeat(65)}${"]".repeat(65)}`)).toMatch("64 levels");
  expect(first("a: &a [*a]")).toMatch("over the limit");
  expect(first(bomb.join("\n"))).toMatch("aliases");
  expect(readYaml("a: 1\nb: 2\na: 3").problems).toEqual([{ line: 3, message: "the key a is given twice" }]);
});

test("any value in any place gives a graph or problems, and never throws", () => {
  const keys = ["name", "kind", "states", "nodes", "transitions", "terminalStates", "vars", "env", "initialState"];
  const odd = fc.jsonValue({ maxDepth: 2 });
  const damaged = fc.oneof(
    odd,
    fc.tuple(fc.constantFrom(...keys), odd).map(([key, value]) => ({ ...chain([note("x")]), [key]: value })),
    odd.map((action) => chain([[action]])),
  );
  const holds = (definition) => {
    const { graph, problems } = compile(JSON.stringify(definition));
    return (graph === undefined) === problems.length > 0 && problems.every(({ line }) => line === 1);
  };
  fc.assert(fc.property(damaged, holds), { seed: 7, numRuns: 300 });
});

test("the published schema is current", () => {
  expect(readFileSync(`${REPOSITORY}/references/Workflow.schema.json`, "utf8")).toBe(workflowJsonSchema());
});
