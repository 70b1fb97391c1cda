import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, team } from "../../support/project.ts";
import { standIn } from "./lanes.ts";

const SUBSCRIBED = {
  ".claude/.credentials.json": '{"claudeAiOauth": {}}',
  ".codex/auth.json": '{"tokens": {}}',
};

test.each([
  ["claude", {}, {}, "No login of Claude Code was found."],
  ["claude", {}, SUBSCRIBED, "Claude Code bills your Claude subscription."],
  [
    "claude",
    { ANTHROPIC_API_KEY: "made-up" },
    SUBSCRIBED,
    "the key in ANTHROPIC_API_KEY, and not your Claude subscription",
  ],
  ["claude", {}, { ".claude/settings.json": '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}' }, "bills Amazon Bedrock."],
  ["codex", { OPENAI_API_KEY: "made-up" }, SUBSCRIBED, "Codex bills your ChatGPT subscription."],
  ["codex", { CODEX_API_KEY: "made-up" }, SUBSCRIBED, "the key in CODEX_API_KEY, and not your ChatGPT subscription"],
  [
    "codex",
    {},
    {
      ...SUBSCRIBED,
      ".codex/config.toml": 'model_provider = "corp"\n[model_providers.corp]\nrequires_openai_auth = true',
    },
    "Codex bills your ChatGPT subscription.",
  ],
  ["claude", { CLAUDE_CONFIG_DIR: "" }, SUBSCRIBED, "Claude Code bills your Claude subscription."],
  ["codex", { CODEX_HOME: "" }, SUBSCRIBED, "Codex bills your ChatGPT subscription."],
  ["pi", { GROQ_API_KEY: "made-up" }, {}, "pi bills GROQ_API_KEY."],
  ["gemini", { GEMINI_API_KEY: "made-up" }, {}, "Gemini CLI bills the key in GEMINI_API_KEY."],
])("case %#: %s with %j says who pays", async (name, env, files, said) => {
  const project = new Project();
  standIn(project, name, "echo 99.0.0");
  for (const [path, text] of Object.entries(files)) project.write(join(project.home, path), text);

  const { notes } = await project.ok("up", "--check", "--sandbox", "none", { env });

  expect(notes.join("\n")).toContain(said);
});

test.each([
  ["echo '2.1.99 (Claude Code)'", "too-old", /2\.1\.99 is too old.*claude update/],
  ["echo 'No such library' >&2; exit 1", "host-broken", /does not start: No such library/],
])("a host that runs `%s` is refused before anything is made", async (script, code, said) => {
  const project = new Project();
  standIn(project, "claude", script);

  const error = await project.refused("run", "Greet the user", "--sandbox", "none");

  expect(error.code).toBe(code);
  expect(`${error.message} ${error.hint}`).toMatch(said);
  expect(readdirSync(project.root)).toEqual([]);
});

test("a Mac is kept awake for as long as the supervisor lives", async () => {
  const project = await team();
  const asked = join(project.folder, "asked");
  standIn(project, "caffeinate", `echo "$*" > '${asked}'`);
  const lane = `until [ -s '${asked}' ]; do sleep 0.05; done`;

  const { child, done } = project.start("run", "Greet", "--lane-command", lane, "--max-runs", "1");
  await done;

  expect(project.read(asked)).toBe(`-i -w ${child.pid}\n`);
});
