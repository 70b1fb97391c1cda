import { count, lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { addressOf, FOR_LATER, hasPassword } from "./store.ts";

bareCommand({
  name: "join",
  summary: "Attach this clone to a team on PostgreSQL",
  access: { effect: "changes", who: "person", from: "library" },
  args: ["url"],
  input: () => ({ url: f.optional(f.text("a postgres:// address (default TEAMWORK_STORE)")) }),
  async runBare({ url }, caller) {
    const { joinTeam } = await import("../records/shared/join.ts");
    const team = await joinTeam(caller, addressOf(url, caller, "join <url>"));
    const { name, machine, head, paths, state } = team;
    const instances = state.roster.instances.map((instance) => instance.name);
    const store = machine?.store.connection.address.shown;
    team.close();
    return { team: name, store, machine: machine?.name, records: head.seq, tree: paths.tree, instances };
  },
  text: ({ team, store, machine, records, instances }, { url }) =>
    lines(
      `Joined ${team} at ${store} as the machine ${machine}: ${count(records, "record")}.`,
      `Roster: ${instances.join(", ")}`,
      hasPassword(url) && FOR_LATER,
      "Next: teamwork up --agents <this machine's instances>",
    ),
});
