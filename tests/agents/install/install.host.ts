import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROLE_NAMES } from "../../../engine/team/roster/roles.ts";
import { team } from "../../support/project.ts";
import { steps } from "../hosts/model.ts";
import { HOSTS, useHost } from "../hosts/rig.ts";
import { AWKWARD } from "./support.ts";

const SCOPES = [[[]], [["--user"]]];
const FROM_THE_SKILL = "You are the CEO.";

async function host(project, name, ...args) {
  const running = promisify(execFile)(name, args, { cwd: project.root, env: project.env, timeout: 100_000 });
  running.child.stdin.end();
  return (await running).stdout;
}

/** Answers the question that Claude Code asks in a new folder. */
function trustFolder(project) {
  const projects = { [realpathSync(project.root)]: { hasTrustDialogAccepted: true } };
  project.write(join(project.home, ".claude.json"), JSON.stringify({ projects }));
}

/** Puts a script in the engine's place that logs each hook call, and refuses the command `touch refused`. */
function spyOnHooks(project, skill) {
  const deny = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny" } };
  deny.hookSpecificOutput.permissionDecisionReason = "Not that";
  project.write("calls.jsonl", "");
  project.write(
    join(skill, "node_modules/teamwork/dist/teamwork.cjs"),
    `if (process.argv[2] !== "hook") process.exit(1);
    const fs = require("node:fs");
    const event = JSON.parse(fs.readFileSync(0, "utf8"));
    fs.appendFileSync(${JSON.stringify(join(project.root, "calls.jsonl"))}, JSON.stringify(event) + "\\n");
    if (event.tool_input?.command === "touch refused") console.log(${JSON.stringify(JSON.stringify(deny))});`,
  );
  return () => project.read("calls.jsonl").trim().split("\n").map(JSON.parse);
}

test.runIf(HOSTS.includes("claude")).each(SCOPES)("Claude Code loads the skill and plugin %j", async (flags) => {
  const project = await team({ name: "my café" });
  const { requests } = await useHost(project, "claude", steps("teamwork load ceo"));
  trustFolder(project);
  const { skill } = await project.ok("install", "claude", ...flags);

  expect(await host(project, "claude", "plugin", "validate", "--strict", skill)).toContain("Validation passed");
  const output = await host(
    project,
    "claude",
    ...["--print", "/teamwork Split a bill.", "--output-format=stream-json", "--verbose"],
    ...['--settings={"disableAllHooks": true}', "--allowedTools=Bash(teamwork *)"],
  );

  const events = output.trim().split("\n").map(JSON.parse);
  const { agents, mcp_servers } = events.find(({ subtype }) => subtype === "init");
  expect(requests[0].packet).toContain(FROM_THE_SKILL);
  expect(requests[0].packet).toContain("Split a bill.");
  expect(mcp_servers).toMatchObject([{ name: expect.stringContaining("teamwork") }]);
  expect(agents).toEqual(expect.arrayContaining(ROLE_NAMES.map((role) => `teamwork:${role}`)));
  expect(requests.at(-1).results[0]).toContain("You are ceo");
});

/** How each host is asked for the skill without a terminal. */
const ASKING = {
  claude: () => ["--print", "/teamwork Go.", "--allowedTools=Bash(echo *)"],
  // A person approves hooks in `/hooks`. The only ones in this empty home are those under test.
  codex: (model) => ["exec", "--trust", "--dangerously-bypass-hook-trust", `--model=${model}`, "$teamwork Go."],
  pi: (model) => ["--print", "--model", model, "/skill:teamwork Go."],
  opencode: (model) => ["run", `--model=${model}`, "--title=test", "--command=teamwork", "Go."],
  gemini: (model) => [`--model=${model}`, "--allowed-tools=run_shell_command,activate_skill", "-p", "Go."],
};

/** Gemini CLI leaves it to the model to open a skill. */
const OPENING = {
  gemini: [{ tool: "activate_skill", input: { name: "teamwork" } }],
};

test.each(HOSTS.flatMap((name) => SCOPES.map(([flags]) => [name, flags])))(
  "%s finds the skill, and calls the hook around a command %j",
  async (name, flags) => {
    const project = await team({ name: AWKWARD });
    const { model, requests, url } = await useHost(
      project,
      name,
      steps(...(OPENING[name] ?? []), "echo hi", "touch refused"),
    );
    const calls = spyOnHooks(project, (await project.ok("install", name, ...flags)).skill);
    // OpenCode waits for the packages of its plugins, so it is given a registry that says no at once.
    project.env.npm_config_registry = url;
    project.env.GEMINI_CLI_TRUST_WORKSPACE = "true";

    await host(project, name, ...ASKING[name](model));

    const { packet, results } = requests.at(-1);
    expect(packet + results[0]).toContain(FROM_THE_SKILL);
    const around = calls().filter(({ tool_input }) => tool_input?.command === "echo hi");
    expect(around.map(({ hook_event_name }) => hook_event_name)).toEqual(
      name === "gemini" ? ["BeforeTool", "AfterTool"] : ["PreToolUse", "PostToolUse"],
    );
    expect(around[0].session_id).toEqual(expect.any(String));
    // Gemini CLI takes a refusal in a shape of its own.
    if (name !== "gemini") expect(results.at(-1)).toContain("Not that");
  },
);
