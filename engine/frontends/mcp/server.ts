import { pipeline } from "node:stream";
import { McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../../package.json";
import { textAt } from "../../agents/hosts/adapters/fields.ts";
import type { Input } from "../../commands/core/execute.ts";
import type { Caller } from "../../project/session.ts";
import { allCommands } from "../catalog.ts";
import { ToolCalls } from "./calls.ts";
import { withoutRepeatedKeys } from "./messages.ts";
import { type Tool, toolsOf } from "./tools.ts";

const INSTRUCTIONS =
  "A team of coding agents on one ledger. Begin with load. Answers name shell commands: `teamwork task set T-0001 --no-review` is the command `task set` with the input {task, noReview}. Run in your shell any command that no tool offers.";

/** Where Codex names the conversation of a call, and Claude Code the id that its hook was told. */
const THREAD = "x-codex-turn-metadata.thread_id";
const TOOL_USE = "claudecode/toolUseId";

const HELP_SCHEMA = {
  type: "object",
  properties: { command: { type: "string", description: "such as `task set`" } },
  required: ["command"],
};

/** The command validates its own input, so that a mistake gets the same words and hint as in a shell. */
function described(schema: Record<string, unknown>): StandardSchemaWithJSON<Input> {
  const jsonSchema = { input: () => schema, output: () => schema };
  return {
    "~standard": { version: 1, vendor: "teamwork", validate: (value) => ({ value: Object(value) }), jsonSchema },
  };
}

function serverOf(tools: readonly Tool[], calls: ToolCalls): McpServer {
  const server = new McpServer({ name: "teamwork", version }, { instructions: INSTRUCTIONS });
  for (const tool of tools) {
    const { name, description, schema, access, destructive } = tool;
    const annotations = {
      readOnlyHint: access === "read",
      destructiveHint: destructive,
      openWorldHint: access === "run",
    };
    server.registerTool(name, { description, inputSchema: described(schema), annotations }, (args, { mcpReq }) =>
      calls.call(tool, args, textAt(mcpReq._meta, THREAD), textAt(mcpReq._meta, TOOL_USE)),
    );
  }
  server.registerTool(
    "help",
    {
      description: "Show a command's fields, and the tool that takes it",
      inputSchema: described(HELP_SCHEMA),
      annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    },
    ({ command }) => calls.help(command),
  );
  return server;
}

/** Serves until the host closes standard input. It starts where there is no team yet, and finds one later. */
export async function serve(caller: Caller, allowRuns: boolean): Promise<void> {
  const tools = toolsOf(await allCommands(), allowRuns);
  const calls = new ToolCalls(caller, allowRuns);
  const input = withoutRepeatedKeys(process.stdout);
  pipeline(process.stdin, input, () => {});
  serveStdio(() => serverOf(tools, calls), { transport: new StdioServerTransport(input) });
  await new Promise((resolve) => input.once("end", resolve).once("close", resolve));
  await calls.close();
}
