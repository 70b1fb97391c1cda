import { bareCommand, f } from "../../commands/core/command.ts";

bareCommand({
  name: "mcp",
  summary: "Serve the commands to an agent host over MCP, on standard input and output",
  access: { effect: "changes", who: "anyone", from: "terminal" },
  input: () => ({
    allowRuns: f.flag("add the tool that runs the project's commands; hosts start this server outside their sandbox"),
  }),
  async runBare({ allowRuns = false }, caller) {
    await (await import("../mcp/server.ts")).serve(caller, allowRuns);
    return {};
  },
  text: () => "",
});
