import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BARE_NODE, ENV, precise, printTable, quantile, times } from "./measure.ts";
import { BenchTeam, CLI } from "./teams.ts";

const TASKS = 10_000;
const ROUNDS = 41;
const CALLS = 200;

function timeNode(args: string[], input: string): number {
  const started = performance.now();
  const { stderr } = spawnSync(process.execPath, args, { input, env: { ...ENV, TEAMWORK_HOOK_DEBUG: "1" } });
  if (stderr.length > 0) throw new Error(String(stderr));
  return performance.now() - started;
}

function hooks(team: BenchTeam): void {
  const { task } = JSON.parse(team.teamwork("task", "add", "tester", "Edit", "--paths", "src/**", "--json"));
  const { worktree } = JSON.parse(
    team.teamwork("branch", "start", "--agent", "tester", "--task", task.id, "--json"),
  ).task;
  const event = (hook_event_name: string, tool_name: string, tool_input: object, session_id = "joined") =>
    JSON.stringify({ hook_event_name, session_id, cwd: worktree, tool_name, tool_input });
  const hook = [CLI, "hook", "--host", "claude"];
  timeNode(hook, event("PreToolUse", "Bash", { command: "teamwork load tester" }));
  const cases = Object.entries({
    "A conversation that has not joined": event("PreToolUse", "Bash", { command: "npm test" }, "other"),
    "Before a harmless command": event("PreToolUse", "Bash", { command: "git add src && npm test | tail" }),
    "Before a command that is refused": event("PreToolUse", "Bash", { command: "git reset --hard" }),
    "After a command": event("PostToolUse", "Bash", { command: "npm test" }),
    "After an edit": event("PostToolUse", "Edit", { file_path: "src/a.js" }),
    "After an edit that gets a warning": event("PostToolUse", "Edit", { file_path: "lib/a.js" }),
  });
  // They take turns, so that a busy moment falls on all alike.
  const rounds = Array.from({ length: ROUNDS }, () => [
    timeNode(BARE_NODE.args(0), ""),
    ...cases.map(([, input]) => timeNode(hook, input)),
  ]);
  const [node = 0, ...own] = (rounds[0] ?? []).map((_, at) =>
    quantile(
      rounds.map((round) => round[at] ?? 0),
      0.5,
    ),
  );
  printTable(
    `Hooks at ${TASKS.toLocaleString("en")} open tasks; a bare Node start takes ${precise(node)}`,
    ["Event", "Time", "Node starts"],
    cases.map(([name], at) => [name, precise(own[at] ?? 0), times((own[at] ?? 0) / node)]),
  );
}

async function warmCalls(team: BenchTeam, task: string): Promise<void> {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd: team.folder }));
  const calls: [string, Record<string, unknown>][] = [
    ["task_show", { task }],
    ["task_list", {}],
    ["board", {}],
    ["load", { agent: "developer" }],
    ["inbox", {}],
    ["loop", {}],
    ["task_add", { role: "developer", title: "New" }],
    ["task_next", { agent: "developer", peek: true }],
    ["task_next", { agent: "developer" }],
  ];
  const rows = [];
  for (const [name, args] of calls) {
    const taken: number[] = [];
    for (let round = -10; round < CALLS; round++) {
      const started = performance.now();
      const { isError, content } = await client.callTool({ name, arguments: args });
      if (isError) throw new Error(`${name}: ${JSON.stringify(content)}`);
      if (round >= 0) taken.push(performance.now() - started);
    }
    rows.push([
      `\`${name}\`${args.peek ? " with `peek`" : ""}`,
      ...[0.5, 0.95].map((at) => precise(quantile(taken, at))),
    ]);
  }
  await client.close();
  printTable(`Warm MCP calls at ${TASKS.toLocaleString("en")} open tasks`, ["Tool", "Median", "95th percentile"], rows);
}

export async function inHosts(folder: string): Promise<void> {
  const team = new BenchTeam(join(folder, "hosts"), { LaneWip: 1000 });
  const task = team.addOpenTasks(TASKS);
  hooks(team);
  await warmCalls(team, task);
}
