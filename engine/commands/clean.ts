import { clean } from "../records/clean/clean.ts";
import { lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { pagedLines } from "./parts/paged-text.ts";

command({
  name: "clean",
  summary:
    "Remove scratch files, finished worktrees and idle checkouts, and nothing unmerged, tracked, cited or in use",
  access: { effect: "changes", who: "anyone", from: "mcp" },
  args: ["agent"],
  doer: "agent",
  input: () => ({
    agent: f.optional(f.name("the instance that cleans up after itself")),
    dryRun: f.flag("only say what would go"),
    limit: f.limit(),
  }),
  run: async ({ dryRun = false }, session) => ({ ...(await clean(session, { dryRun })), dryRun }),
  text: ({ removed, kept, dryRun }, { limit }) => {
    const rows = [
      ...removed.map(({ path }) => `${dryRun ? "Would remove" : "Removed"} ${oneLine(path)}`),
      ...kept.map(({ path, reason }) => `Kept ${oneLine(path)}: ${reason}.`),
    ];
    return lines(pagedLines(rows, limit, String)) || "Nothing to clean.";
  },
});
