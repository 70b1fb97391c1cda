import fc from "fast-check";
import { expect, test } from "vitest";
import { splitCommas } from "../../../engine/commands/core/signature.ts";
import { allCommands } from "../../../engine/frontends/catalog.ts";
import { parseArguments } from "../../../engine/frontends/cli/parse.ts";
import { team } from "../../support/project.ts";

const words = (line) => line.split(" ");

test("words that are left over continue the list that they follow, and never one that gave an argument", async () => {
  const project = await team();
  const { task } = await project.ok(...words("task add developer One --paths a/** b/** --accept x y --priority P1"));
  expect(task).toMatchObject({ title: "One", paths: ["a/**", "b/**"], accept: ["x", "y"] });
  expect((await project.ok(...words("task add developer --paths a Two"))).task.title).toBe("Two");

  await project.exits(2, ...words("task add developer --paths a b Three"));
  await project.exits(2, ...words("task add developer two words --paths a b"));
});

test.each([
  ["task list --status todo Doing", { status: ["todo", "Doing"] }],
  ["task list --status todo doing developer", { status: ["todo", "doing"], role: "developer" }],
  ["run --agents ceo developer-2 reviewer", { agents: ["ceo", "developer-2", "reviewer"] }],
  ["run --agents ceo reviewer Refactor", { agents: ["ceo", "reviewer"], brief: "Refactor" }],
  ["task add tester --deps T-0001 T-0002@review", { role: "tester", deps: ["T-0001", "T-0002@review"] }],
  ["task set --deps T-0001 T-0002", { task: "T-0002", deps: ["T-0001"] }],
  ["task add tester One --deps a T-0002 b", { role: "tester", title: "One", deps: ["a", "T-0002", "b"] }],
])("a plain item of a list is not taken for an argument: %s", async (line, given) => {
  expect((await parseArguments(words(line))).given).toEqual(given);
});

test("help for a verb is the same however it is asked for, and `help` is still a word", async () => {
  const asked = await parseArguments(words("task add --help"));
  expect(asked.help).toContain("--priority");
  for (const line of ["help task add", "task help add"]) expect(await parseArguments(words(line))).toEqual(asked);
  expect((await parseArguments(words("recall help"))).given).toEqual({ words: ["help"] });
});

test("a first word that names someone answers to --agent and --role", async () => {
  const project = await team();
  expect((await project.ok(...words("inbox --agent tester-1"))).instance).toBe("tester-1");
  expect(await project.ok(...words("model set --role developer m1"))).toMatchObject({
    target: "developer",
    model: "m1",
  });
  expect((await project.ok(...words("roster add --role designer"))).added).toEqual(["designer-1"]);
  await project.exits(2, ...words("task add --role developer --agent developer-1"));
});

test("an optional word gives way to a required one, and --tail needs no number", async () => {
  const project = await team();
  const add = async (line) => (await project.ok(...words(`criteria add ${line} --owner developer`))).criterion;
  expect(await add("Works")).toMatchObject({ id: "AC-1", text: "Works" });
  expect(await add("AC-7 Fast")).toMatchObject({ id: "AC-7", text: "Fast" });
  expect(await add("AC-9 --text Small")).toMatchObject({ id: "AC-9", text: "Small" });
  expect((await project.ok(...words("ledger show --tail"))).records).toHaveLength(4);
});

test("task next gives a lane the task that it was started for, and claims no second one", async () => {
  const project = await team();
  for (const title of ["One", "Two"]) await project.ok("task", "add", "developer", title);
  await project.ok("task", "next", "developer-1");
  const env = { TEAMWORK_AGENT: "developer-1", TEAMWORK_TASK: "T-0001" };
  expect((await project.ok("task", "next", { env })).task.id).toBe("T-0001");
  expect((await project.ok("task", "show", "T-0002")).task.status).toBe("todo");
});

test("tests run --task with no id tries every test on that branch", async () => {
  const project = await team();
  const { id } = await project.submit({ "more.txt": "" });
  await project.exits(3, "tests", "run", "--task", id);
  for (const line of ["test -f more.txt", "false"])
    await project.ok("tests", "add", "--layer", "unit", "--area", "app", "--command", line);

  const { checked } = await project.exits(1, "tests", "run", "--task", id);

  expect(checked.map(({ passed }) => passed)).toEqual([true, false]);
  await project.exits(2, "tests", "run");
});

test("a list is split at its commas, and a glob's braces keep theirs at any depth", () => {
  const glob = fc.letrec((tie) => ({
    glob: fc.oneof(
      { maxDepth: 3 },
      fc.stringMatching(/^[a-z*/]{1,5}$/),
      fc.array(tie("glob"), { minLength: 1, maxLength: 3 }).map((choices) => `src/{${choices.join()}}`),
    ),
  })).glob;
  const property = fc.property(fc.array(glob), fc.constantFrom(",", ", ", ",,"), (globs, comma) => {
    expect(splitCommas(globs.join(comma))).toEqual(globs);
  });
  fc.assert(property, { seed: 5 });
});

test.each(["runs --for --json", "task add developer One --body --priority P1", "status --team --json"])(
  "a flag is not taken for a value that was left out: %s",
  async (line) => {
    await expect(parseArguments(words(line))).rejects.toThrow(/needs a value, and --\w+ is a flag/);
  },
);

test.each([
  [["runs", "--for=--json"], { for: "--json" }],
  [["handoff", "save", "Half done."], { text: "Half done." }],
  [["handoff", "save", "tester"], { agent: "tester" }],
  [["handoff", "save", "tester", "Done"], { agent: "tester", text: "Done" }],
])("a text stays a text, and a name a name: %j", async (argv, given) => {
  expect((await parseArguments(argv)).given).toEqual(given);
});

test("every list takes --limit", async () => {
  const lists = (await allCommands()).filter(({ name }) => name.endsWith(" list"));
  for (const { name } of lists) expect((await parseArguments(words(`${name} --limit 0`))).given.limit).toBe("0");
  const project = await team();
  expect((await project.run(...words("roster list --limit 2"))).stdout).toMatch(/^.+\n.+\n2 of 7 shown/);
  expect((await project.ok(...words("roster list --limit 0"))).instances).toHaveLength(7);
});
