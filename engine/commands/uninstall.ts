import { uninstall as uninstallFor } from "../agents/install/install.ts";
import { placeOf } from "../agents/install/place.ts";
import { HOSTS } from "../team/models/state.ts";
import { lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { changeLines, dryRun } from "./install.ts";

bareCommand({
  name: "uninstall",
  summary: "Remove what install set up, but for anything that you have edited",
  access: { effect: "changes", who: "person", from: "library" },
  args: ["host"],
  input: () => ({
    host: f.optional(f.choice(HOSTS, "the agent host (default: all)")),
    user: f.flag("from your home folder (default: this project)"),
    dryRun: dryRun(),
  }),
  runBare: async ({ host, user = false, dryRun: dry = false }, caller) => ({
    dryRun: dry,
    copies: await uninstallFor(placeOf(caller, user), host, dry),
  }),
  text: ({ dryRun: dry, copies }, { host }) =>
    lines(
      `${dry ? "Would uninstall" : "Uninstalled"} teamwork${host ? ` for ${host}` : ""}:`,
      copies.flatMap(changeLines),
      copies.map(({ hosts }) => hosts.join(", ")).flatMap((rest) => (rest ? `The skill stays for ${rest}.` : [])),
    ),
});
