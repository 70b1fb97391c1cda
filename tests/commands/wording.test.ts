import { readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { remark } from "remark";
import { parse as parseShell } from "shell-quote";
import { visit } from "unist-util-visit";
import { expect, test } from "vitest";
import { parseInput } from "../../engine/commands/core/execute.ts";
import { commandsOf } from "../../engine/frontends/catalog.ts";
import { parseArguments } from "../../engine/frontends/cli/parse.ts";
import { REPOSITORY } from "../support/project.ts";

// Commands.md is generated from the same declarations that would check it.
const PAGES = glob.sync(["{SKILL,README}.md", "{roles,templates,references}/**/*.md", "!references/Commands.md"], {
  cwd: REPOSITORY,
});

/** What stands in for `<name>`. Any other placeholder is plain text. */
const SAMPLES = {
  task: "T-0001",
  test: "TS-0001",
  dispute: "D-0001",
  question: "Q-0001",
  redline: "RL-0001",
  instance: "developer-1",
  role: "developer",
  host: "claude",
};

/** These have entries of their own, ahead of the parser. */
const FRONT_ENDS = /^teamwork (hook( --host \S+)?|statusline)$/;

/** Every `teamwork ...` in code, with the line that it is on. */
function shownCommands(markdown) {
  const shown = [];
  visit(remark().parse(markdown), ["code", "inlineCode"], ({ type, lang, value, position }) => {
    if (type === "code" && ![null, "sh", "bash", "console"].includes(lang)) return;
    const text = value.replace(type === "code" ? /\\\n/g : /\n/g, " ");
    for (const [command] of text.matchAll(/(?<=(?:^|[|&;$] )(?:\s*[A-Z_]+=\S+ )*\s*)teamwork .*/gm)) {
      shown.push({ command, line: position.start.line, whole: type === "code" });
    }
  });
  return shown;
}

function wordsOf(command) {
  const filled = command
    .replace(/\[(--[^\]]*)\]/g, "$1")
    .replace(/<([\w-]+)[^<>]*>/g, (_, name) => SAMPLES[name] ?? "sample");
  const tokens = parseShell(filled, (name) => name).map((token) => token.pattern ?? token);
  const end = tokens.findIndex((token) => typeof token !== "string");
  return tokens.slice(1, end < 0 ? undefined : end);
}

/** In running text, a command or a flag may be named without the values that it needs. In a block it must be whole. */
async function faultOf({ command, whole }) {
  if (FRONT_ENDS.test(command) || command === "teamwork ...") return undefined;
  const words = wordsOf(command);
  const names = (await commandsOf(words[0])).flatMap(({ name }) => [name, words[0]]);
  if (!whole && names.includes(words.join(" "))) return undefined;
  try {
    const parsed = await parseArguments(words);
    if ("command" in parsed) parseInput(parsed.command, parsed.given, parsed.shape);
    else if (!/\b(help|version)\b/.test(command)) return "It runs nothing.";
  } catch (error) {
    return !whole && error.message.endsWith("argument missing") ? undefined : error.message;
  }
}

async function faultsIn(markdown) {
  const faults = [];
  for (const shown of shownCommands(markdown)) {
    const fault = await faultOf(shown);
    if (fault) faults.push(`line ${shown.line}: ${shown.command}: ${fault}`);
  }
  return faults;
}

test("a wrong verb, flag, value or missing field is caught", async () => {
  const wrong = ["task frob", "loop --frob", "task add developer x --priority P9", "selfcheck <task>"];
  const page = `\`teamwork selfcheck\`\n\n\`\`\`sh\n${wrong.map((each) => `teamwork ${each}\n`).join("")}\`\`\``;

  expect(await faultsIn(page)).toHaveLength(wrong.length);
});

test.each(PAGES)("every command in %s parses", async (page) => {
  expect(await faultsIn(readFileSync(join(REPOSITORY, page), "utf8"))).toEqual([]);
});
