import { install as installFor } from "../agents/install/install.ts";
import { placeOf } from "../agents/install/place.ts";
import { HOSTS } from "../team/models/state.ts";
import { lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { changeLines, NEXT_STEPS } from "./parts/install-text.ts";

export const dryRun = () => f.flag("show what would change, and change nothing");

bareCommand({
  name: "install",
  summary: "Set up the skill, its engine, the hooks and the MCP entry in a host, merging with your settings",
  access: { effect: "changes", who: "person", from: "library" },
  args: ["host"],
  input: () => ({
    host: f.choice(HOSTS, "the agent host"),
    user: f.flag("in your home folder, for every project (default: this project)"),
    dryRun: dryRun(),
  }),
  runBare: async ({ host, user = false, dryRun: dry = false }, caller) => ({
    host,
    dryRun: dry,
    ...(await installFor(placeOf(caller, user), host, dry)),
  }),
  text: (copy) =>
    lines(
      copy.changes.length === 0
        ? `teamwork is already installed for ${copy.host}, and up to date.`
        : `${copy.dryRun ? "Would install" : "Installed"} teamwork for ${copy.host}:`,
      changeLines(copy),
      !copy.dryRun && NEXT_STEPS[copy.host],
    ),
});
