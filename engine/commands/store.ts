import { findTeam } from "../delivery/open-team.ts";
import { badInput } from "../failure.ts";
import { storeNamedIn } from "../project/attachment.ts";
import type { Caller } from "../project/session.ts";
import { count, lines, short, shownWord } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";

export const FOR_LATER =
  "The password is not stored: keep the whole address in TEAMWORK_STORE, or the password in PGPASSWORD.";

export function addressOf(typed: string | undefined, { env }: Caller, usage: string): string {
  const address = typed ?? storeNamedIn(env);
  if (address !== undefined) return address;
  throw badInput("No database was named.", `Run \`teamwork ${usage}\`, or set TEAMWORK_STORE.`);
}

export function hasPassword(address = ""): boolean {
  return /^[^/]*\/\/[^/]*:[^/]+@|(^|[?&\s])password\s*=/.test(address);
}

bareCommand({
  name: "store migrate",
  summary: "Move the ledger to PostgreSQL or back to files, chain intact, and close the old store",
  access: { effect: "changes", who: "person", from: "library" },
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
      to === "file"
        ? "Unset TEAMWORK_STORE, if it is set."
        : `On each other machine, in a clone: teamwork join ${shownWord(to)}`,
      unshared && `Earlier work has not reached the git remote: ${unshared} A supervisor here sends it when it starts.`,
      hasPassword(typed.to) && FOR_LATER,
    ),
});
