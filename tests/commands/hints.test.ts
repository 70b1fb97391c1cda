import { readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { parseAst } from "rolldown/parseAst";
import { expect, test } from "vitest";
import { BLANK, commandsIn, faultOf, faultsInOutput } from "../support/hints.ts";
import { REPOSITORY } from "../support/project.ts";

/** These two write scripts for a shell, in which the name is an argument. */
const SOURCES = glob.sync(["engine/**/*.{ts,tsx}", "!engine/frontends/{cli,commands}/completions.ts"], {
  cwd: REPOSITORY,
});

const KINDS = new Set([
  "Literal",
  "TemplateLiteral",
  "JSXText",
  "VariableDeclarator",
  "FunctionDeclaration",
  "ReturnStatement",
]);

function nodesOf(node, all = []) {
  if (KINDS.has(node.type)) all.push(node);
  for (const key in node) if (node[key] && typeof node[key] === "object") nodesOf(node[key], all);
  return all;
}

/** Every text that an expression can give. It follows conditions, and the constants and functions of its own file. */
function textsOf(node, nodes, depth = 0) {
  const of = (each) => (each && depth < 6 ? textsOf(each, nodes, depth + 1) : [BLANK]);
  switch (node.type) {
    case "Literal":
      return [String(node.value)];
    case "ConditionalExpression":
      return [...of(node.consequent), ...of(node.alternate)];
    case "Identifier": {
      const named = nodes.filter(({ type, id }) => type === "VariableDeclarator" && id.name === node.name);
      const scope = nodes.findLast((each) => each.type === "FunctionDeclaration" && isWithin(node, each));
      const inScope = ({ start, end }) => (scope && isWithin({ start, end }, scope)) || /^[A-Z_]+$/.test(node.name);
      return of(named.findLast((each) => each.end < node.start && inScope(each))?.init);
    }
    case "CallExpression": {
      const called = nodes.find(({ type, id }) => type === "FunctionDeclaration" && id.name === node.callee.name);
      const returns = called ? nodes.filter((each) => each.type === "ReturnStatement" && isWithin(each, called)) : [];
      return returns.length > 0 ? returns.flatMap(({ argument }) => of(argument)) : [BLANK];
    }
    case "TemplateLiteral":
      return node.expressions.reduce(
        (texts, expression, at) => {
          const values = [...new Set(of(expression))];
          const after = node.quasis[at + 1].value.cooked;
          return texts.flatMap((text) => values.map((value) => joined(text, value) + after)).slice(0, 64);
        },
        [node.quasis[0].value.cooked],
      );
    default:
      return [BLANK];
  }
}

function isWithin(inner, outer) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** An unknown that follows a word or a closing quote with no space between is more flags, or nothing. */
function joined(text, value) {
  return value === BLANK && /([\w\ue000]|\S")$/.test(text) ? text : text + value;
}

function hintsIn(source, lang = "ts") {
  const nodes = nodesOf(parseAst(source, { lang }));
  const literals = nodes.filter(({ type, value }) => type === "TemplateLiteral" || typeof value === "string");
  const hints = literals.flatMap((node) =>
    (node.type === "JSXText" ? [node.value] : textsOf(node, nodes))
      .filter((text) => text.includes("teamwork "))
      .flatMap(commandsIn),
  );
  return [...new Map(hints.map((hint) => [`${hint.command} ${hint.whole}`, hint])).values()];
}

/** Which command these are is known only as they are printed, so they are left to the check of every test's output. */
const UNNAMED = new RegExp(`^teamwork (dispute )?${BLANK}`);

async function faultsOf(hints) {
  const faults = [];
  for (const hint of hints.filter(({ command }) => !UNNAMED.test(command))) {
    const fault = await faultOf(hint);
    if (fault) faults.push(`${hint.command.replaceAll(BLANK, "…")}: ${fault}`);
  }
  return faults;
}

test("every command in the engine's texts parses", async () => {
  const faults = [];
  let found = 0;
  for (const path of SOURCES) {
    const source = readFileSync(join(REPOSITORY, path), "utf8");
    if (!source.includes("teamwork ")) continue;
    const hints = hintsIn(source, path.split(".").at(-1));
    found += hints.length;
    faults.push(...(await faultsOf(hints)).map((fault) => `${path}: ${fault}`));
  }

  expect(faults).toEqual([]);
  expect(found).toBeGreaterThan(300);
});

test.each([
  ["an unknown command", '"Next: teamwork frob"'],
  ["a flag with no value", '"The CEO says why: `teamwork gates none --reason`."'],
  ["a name alone, where it says to run it", '"Run `teamwork brief add`."'],
  ["a missing field", "`teamwork selfcheck #{id} --by #{owner}`"],
  ["a wrong flag on one side of a condition", '`teamwork loop#{all ? " --frob" : ""}`'],
  ["a wrong flag after a constant", 'const LOOP = "teamwork loop"; `#{LOOP} --frob`'],
  ["a wrong flag after a function's result", 'function loop() { return "teamwork loop"; } `#{loop()} --frob`'],
  ["the second command of a sentence", '"Run `teamwork loop`, or `teamwork task frob`."'],
  ["a value that needs quotes", '"teamwork task set <task> --reason not needed"'],
])("in the source, %s is caught", async (_, source) => {
  expect(await faultsOf(hintsIn(source.replaceAll("#", "$")))).toHaveLength(1);
});

test.each([
  ["teamwork ship", "may not run `ship`"],
  ["teamwork clean", "from its sandbox"],
  ["teamwork task set T-0001 --status done --force why", "--force"],
  ["teamwork tests run TS-0001 --by tester-1", "cannot act as tester-1"],
  ["teamwork task next developer-2", "cannot act as developer-2"],
])("%s is caught where a lane is told to run it, and not where it is another's", async (command, why) => {
  const output = (hint) => JSON.stringify({ error: { hint } });

  expect(await faultsInOutput(output(`Run \`${command}\`.`), "developer-1")).toEqual([expect.stringContaining(why)]);
  expect(await faultsInOutput(output(`Run \`${command}\`.`), undefined)).toEqual([]);
  expect(await faultsInOutput(output(`The person runs \`${command}\`.`), "developer-1")).toEqual([]);
});

test("a real value that does not parse is caught in plain output", async () => {
  expect(await faultsInOutput("T-0001 review\nNext: teamwork pr merge --pr undefined\n", undefined)).toHaveLength(1);
});
