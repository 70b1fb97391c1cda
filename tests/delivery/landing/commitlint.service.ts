import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inBoxes } from "../../sandbox/boxed.ts";
import { REPOSITORY, team } from "../../support/project.ts";

const TOOLS = join(REPOSITORY, "tests/support/tools/node_modules");

test("work lands from a sandbox under Husky and commitlint's standard rules", async () => {
  const config = { extends: [join(TOOLS, "@commitlint/config-conventional/lib/index.js")] };
  const lint = `node '${TOOLS}/@commitlint/cli/cli.js'`;
  const files = { ".commitlintrc.json": JSON.stringify(config), ".husky/commit-msg": `${lint} --edit "$1"\n` };
  const project = inBoxes(await team({ agents: "ceo,developer,reviewer", files }), "bubblewrap", {
    work: `echo "$task" > "$task.txt"; teamwork selfcheck --commit --test "ls $task.txt" --note "See ${"long/".repeat(40)} for why."`,
  });
  execFileSync("node", [join(TOOLS, "husky/bin.js")], { cwd: project.root, env: project.env });
  project.configure({ Sandbox: { Read: [TOOLS] } });
  expect(() => project.commit({ "a.txt": "" }, { message: "Wrong." })).toThrow("type may not be empty");
  project.git("reset", "-q", "--hard");
  await project.ok("task", "add", "developer", `API keys ${"and more words ".repeat(9)}expire.`);
  await project.supervise(4);

  expect(project.git("log", "-1", "--format=%s"), project.logs()).toMatch(/^feat: api keys and more/);
  execFileSync("sh", ["-c", `${lint} --last --strict`], { cwd: project.root, env: project.env });
  expect((await project.ok("ledger", "verify")).trailers).toBe(1);
});
