import { badInput } from "../failure.ts";
import { lines, some } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";

bareCommand({
  name: "down",
  summary: "Stop the supervisor and every process of its lanes; all work is kept",
  access: { effect: "changes", who: "person", from: "mcp" },
  onBoard: ["pause"],
  input: () => ({
    pause: f.flag("only start and land nothing more, until `up` or `run`; runs that are under way finish"),
    purge: f.flag("also remove its logs, remembered options and finished worktrees; never unmerged work"),
  }),
  async runBare({ pause, purge = false }, caller): Promise<{ stopped: boolean; removed: string[]; paused?: boolean }> {
    if (pause && purge)
      throw badInput("--pause leaves the supervisor running, and --purge does not.", "Give one of the two.");
    const { pauseTeam, shutDown } = await import("../agents/supervisor/shutdown.ts");
    return pause ? { stopped: false, removed: [], paused: await pauseTeam(caller) } : shutDown(caller, purge);
  },
  text: ({ stopped, removed, paused }) =>
    paused
      ? "The team is paused. Runs that are under way finish; `teamwork up` lets it go on."
      : lines(
          stopped ? "The supervisor and its lanes have ended." : "No supervisor was running.",
          removed.length > 0 && `Removed ${some(removed)}.`,
        ),
});
