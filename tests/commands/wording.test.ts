import { readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { remark } from "remark";
import { visit } from "unist-util-visit";
import { expect, test } from "vitest";
import { faultOf } from "../support/hints.ts";
import { REPOSITORY } from "../support/project.ts";

// Commands.md is generated from the same declarations that would check it.
const PAGES = glob.sync(["{SKILL,README}.md", "{roles,templates,references}/**/*.md", "!references/Commands.md"], {
  cwd: REPOSITORY,
});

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

/** In running text, a command or a flag may be named without the values that it needs. In a block it must be whole. */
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
