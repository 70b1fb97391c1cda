import { findTeam } from "../delivery/open-team.ts";
import { cannotAnswer } from "../failure.ts";
import { storeNamedIn } from "../project/attachment.ts";
import type { Caller } from "../project/session.ts";
import { count, lines, short } from "../text.ts";
import { bareCommand } from "./core/command.ts";
import * as f from "./core/fields.ts";

const FOR_LATER =
  "The password is not stored: keep the whole address in TEAMWORK_STORE, or the password in PGPASSWORD.";

function addressOf(typed: string | undefined, { env }: Caller, usage: string): string {
  const address = typed ?? storeNamedIn(env);
  if (address !== undefined) return address;
  throw cannotAnswer("bad-input", "No database was named.", `Run \`teamwork ${usage}\`, or set TEAMWORK_STORE.`);
}

function hasPassword(address = ""): boolean {
  return /^[^/]*\/\/[^/]*:[^/]+@|[?&]password=/.test(address);
}

const migrate = bareCommand({
  name: "store migrate",
  summary: "Move the ledger to PostgreSQL or back to files, chain intact, and close the old store",
  effect: "writes",
  args: ["to"],
  input: () => ({ to: f.optional(f.text("a postgres:// address, or `file` (default TEAMWORK_STORE)")) }),
  async runBare({ to }, caller) {
    const { project, name } = findTeam(caller);
    const target = addressOf(to, caller, "store migrate --to <url|file>");
    return (await import("../records/shared/migrate.ts")).migrate(project, name, target, caller.env);
  },
  text: ({ team, from, to, records, head, unshared }, typed) =>
    lines(
      `Moved ${team} to ${to === "file" ? "files" : to}: ${count(records, "record")}, head ${short(head)}.`,
      `${from === "file" ? "The ledger file" : from} is closed to writers.`,
      to === "file" ? "Unset TEAMWORK_STORE, if it is set." : `On each other machine, in a clone: teamwork join ${to}`,
      unshared && `Earlier work has not reached the git remote: ${unshared} A supervisor here sends it when it starts.`,
      hasPassword(typed.to) && FOR_LATER,
    ),
});

const join = bareCommand({
  name: "join",
  summary: "Attach this clone to a team on PostgreSQL",
  effect: "writes",
  args: ["url"],
  input: () => ({ url: f.optional(f.text("a postgres:// address (default TEAMWORK_STORE)")) }),
  async runBare({ url }, caller) {
    const team = await (await import("../records/shared/join.ts")).joinTeam(
      caller,
      addressOf(url, caller, "join <url>"),
    );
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

export const commands = [migrate, join];
