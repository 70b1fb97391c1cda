import { lines, some } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";

bareCommand({
  name: "down",
  summary: "Stop the supervisor and every process of its lanes; all work is kept",
  access: { effect: "changes", who: "person", from: "mcp" },
  input: () => ({
    purge: f.flag("also remove its logs, remembered options and finished worktrees; never unmerged work"),
  }),
  runBare: async ({ purge = false }, caller) =>
    (await import("../agents/supervisor/shutdown.ts")).shutDown(caller, purge),
  text: ({ stopped, removed }) =>
    lines(
      stopped ? "The supervisor and its lanes have ended." : "No supervisor was running.",
      removed.length > 0 && `Removed ${some(removed)}.`,
    ),
});
