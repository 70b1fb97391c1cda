import { execFile } from "node:child_process";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { team } from "../../support/project.ts";
import { steps } from "./model.ts";
import { among, HOSTS, useHost } from "./rig.ts";

/** How each host runs one prompt without a terminal, and what its model calls to use an MCP tool. */
const WAYS = {
  claude: {
    args: ["--print", "Go.", "--allowedTools=Bash(teamwork *),Bash(git *),mcp__teamwork,Agent"],
    mcp: (name, input) => ({ tool: `mcp__teamwork__${name}`, input }),
  },
  codex: {
    // A person approves hooks in `/hooks`. The only ones in this empty home are those under test.
    args: ["exec", "--trust", "--dangerously-bypass-hook-trust", "-c", "allow_login_shell=false", "Go."],
    mcp: (name, input) => ({
      tool: "exec",
      input: `text(await tools.mcp__teamwork__${name}(${JSON.stringify(input)}))`,
    }),
  },
};

/** On a busy machine Codex would otherwise begin before the server has started, and so without its tools. */
function awaitServer(project) {
  const path = ".codex/config.toml";
  project.write(path, project.read(path).replace("[mcp_servers.teamwork]\n", "$&required = true\n"));
}

/** Installs teamwork in the host as a user would, and runs one conversation to its end. */
async function converse(project, name, script) {
  const { requests } = await useHost(project, name, script);
  const { skill } = await project.ok("install", name);
  if (name === "codex") awaitServer(project);
  const env = { ...project.env, PATH: project.env.PATH + delimiter + join(skill, "bin") };
  const options = { cwd: project.root, env, timeout: 100_000 };
  const running = promisify(execFile)(name, WAYS[name].args, options);
  running.child.stdin.end();
  await running;
  return requests;
}

const holdsIn = ({ packet }) => packet.split("do not stop yet").length - 1;

describe.each(among(...Object.keys(WAYS)))("%s", (name) => {
  test("the guard refuses a conversation that has joined, and the stop hook holds three times and lets go", async () => {
    const project = await team();
    project.write("README.md", "Unsaved work\n");

    const requests = await converse(project, name, steps("teamwork load ceo", "git reset --hard"));

    const { results, packet } = requests.at(-1);
    expect(results[0]).toContain("You are ceo");
    expect(results[1]).toContain("git reset --keep");
    expect(project.read("README.md")).toBe("Unsaved work\n");
    expect(packet).toContain("teamwork criteria add");
    expect(requests.map(({ results: done }) => done.length)).toEqual([0, 1, 2, 2, 2, 2]);
  });

  test("a conversation that has not joined is left alone", async () => {
    const requests = await converse(await team(), name, steps("git push"));

    expect(requests).toHaveLength(2);
    expect(requests[1].results[0]).toContain("No configured push destination");
  });

  test("a task is claimed over MCP, and the lane is held until it gives the task back", async () => {
    const project = await team();
    await project.ok("task", "add", "developer", "Split the bill");
    const { mcp } = WAYS[name];

    const requests = await converse(project, name, (request) => {
      if (request.results.length === 0) return mcp("task_next", { agent: "developer-1" });
      if (request.results.length > 1 || holdsIn(request) === 0) return { say: "Done." };
      return mcp("write", { command: "task release", input: { task: "T-0001" }, by: "developer-1" });
    });

    expect(requests[1].results[0]).toContain("Split the bill");
    expect(project.events("task.claimed")).toMatchObject([{ task: "T-0001", lane: "developer-1" }]);
    expect(requests.at(-1).packet).toContain("developer-1 has not submitted T-0001");
    expect(project.events("task.released")).toHaveLength(1);
    expect(requests).toHaveLength(4);
  });
});

test.runIf(HOSTS.includes("claude"))("a subagent of Claude Code joins as a lane, apart from its parent", async () => {
  const project = await team();
  await project.begin();
  const input = { description: "Lane", prompt: "Be the lane.", run_in_background: false };
  const isLane = ({ packet }) => packet.includes(input.prompt);

  const requests = await converse(project, "claude", (request) =>
    (isLane(request) ? steps("teamwork load developer-1") : steps({ tool: "Agent", input }))(request),
  );

  expect(requests.filter(isLane).at(-1).packet).toContain("developer-1 has not submitted T-0001");
  expect(requests.filter((request) => !isLane(request)).map(holdsIn)).toEqual([0, 0]);
});

test.runIf(HOSTS.includes("claude"))("a subagent acts as its own instance, in the shell and over MCP", async () => {
  const project = await team();
  const input = { description: "Lane", prompt: "Be the lane.", run_in_background: false };
  const isLane = ({ packet }) => packet.includes(input.prompt);
  const lane = steps(
    "teamwork load developer-1",
    "teamwork send tester 'By shell.'",
    WAYS.claude.mcp("write", { command: "decision add", input: { text: "By MCP." } }),
    "teamwork decision add 'As another.' --by reviewer-2",
  );
  const parent = steps("teamwork load ceo", { tool: "Agent", input }, "teamwork decision add 'By its parent.'");

  await converse(project, "claude", (request) => (isLane(request) ? lane : parent)(request));

  const said = project
    .records()
    .flatMap(({ by, events }) => events.flatMap(({ text }) => (text ? `${by}: ${text}` : [])));
  expect(said).toEqual(["developer-1: By shell.", "developer-1: By MCP.", "ceo: By its parent."]);
});
