import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { findCommand } from "../../engine/frontends/catalog.ts";
import type { OpenTeam } from "../../engine/frontends/library/api.ts";
import { levelFor } from "../../engine/frontends/mcp/tools.ts";
import { reaches } from "../../engine/team/access.ts";
import { flagOf } from "../../engine/text.ts";
import { CLI } from "./teams.ts";
import type { Call, Input } from "./tour.ts";

/** One way in to a team's commands. */
export interface Door {
  reaches(command: string): Promise<boolean>;
  /** Returns the JSON document, also of a failure. */
  call: Call;
  close(): Promise<void>;
}

type Environment = Record<string, string | undefined>;

function flagsOf(input: Input): string[] {
  return Object.entries(input).flatMap(([key, given]) =>
    [given].flat().flatMap((value) => (value === true ? flagOf(key) : [flagOf(key), String(value)])),
  );
}

export function cliDoor(cwd: string, env: Environment): Door {
  return {
    reaches: async () => true,
    async call(command, input = {}, by) {
      const args = [CLI, ...command.split(" "), ...flagsOf({ ...input, ...(by && { by }), json: true })];
      return JSON.parse(spawnSync(process.execPath, args, { cwd, env, encoding: "utf8", maxBuffer: 1 << 30 }).stdout);
    },
    close: async () => {},
  };
}

export async function mcpDoor(cwd: string, env: Environment): Promise<Door> {
  const client = new Client({ name: "bench", version: "1" });
  const server = { command: process.execPath, args: [CLI, "mcp", "--allow-runs"], cwd };
  await client.connect(new StdioClientTransport({ ...server, env: env as Record<string, string> }));
  return {
    reaches: async (command) => levelFor(await findCommand(command)) !== undefined,
    async call(command, input, by) {
      const answer = await client.callTool({ name: "run", arguments: { command, input, by, json: true } });
      // A document that is too long for a conversation comes as cut text alone.
      return answer.structuredContent ?? { error: answer.isError ? answer.content : undefined };
    },
    close: () => client.close(),
  };
}

export async function libraryDoor(project: string, env: Environment): Promise<Door> {
  const { openTeam }: { openTeam: OpenTeam } = await import(resolve("dist/index.js"));
  const team = await openTeam({ project, env });
  return {
    reaches: async (command) => reaches((await findCommand(command)).access, "library"),
    call: async (command, input, by) => (await team.run(command, input, { by })).json,
    close: () => team.close(),
  };
}

/** Gives each command at the door if it can, else on the command line, and reports the time of the former. */
export function through(door: Door, cli: Door, timed: (command: string, ms: number) => void): Call {
  return async (command, input, by) => {
    const reached = await door.reaches(command);
    const started = performance.now();
    const json = await (reached ? door : cli).call(command, input, by);
    if (reached) timed(command, performance.now() - started);
    if (json.error) throw new Error(`${command}: ${JSON.stringify(json.error)}`);
    return json;
  };
}
