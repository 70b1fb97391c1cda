import { openTeamAt } from "../../delivery/open-team.ts";
import { refusal } from "../../failure.ts";
import { parseAddress } from "../../ledger/postgres/address.ts";
import { Connection } from "../../ledger/postgres/connection.ts";
import { prepareTables } from "../../ledger/postgres/schema.ts";
import { folderOf, teamNamedBy } from "../../project/choose-team.ts";
import type { Caller } from "../../project/session.ts";
import { locateProject } from "../../system/git/locate.ts";
import { shownWord } from "../../text.ts";
import type { Founding } from "../setup/create.ts";
import { teamsOfProject } from "./join.ts";
import { migrate } from "./migrate.ts";

/** Creates a team on files and migrates it. The database is checked first, so a problem there changes nothing. */
export async function foundShared(
  caller: Caller,
  url: string,
  name: string,
  foundOnFiles: (caller: Caller) => Promise<Founding>,
): Promise<Founding> {
  const connection = new Connection(parseAddress(url));
  try {
    await prepareTables(connection, { create: true });
    const rows = await teamsOfProject(connection, locateProject(folderOf(caller)));
    const named = teamNamedBy(caller) !== undefined;
    // A default name comes from the clone's folder, which varies, so without --team any team of this project counts.
    const taken = rows.find(
      (row) => row.name.toLowerCase() === name.toLowerCase() || (!named && row.rootCommit !== ""),
    );
    if (taken) {
      const hint = `Run \`teamwork join ${shownWord(connection.address.shown)} --team ${taken.name}\`, or name a new team with --team.`;
      throw refusal("team-exists", `${connection.address.shown} has the team ${taken.name} for this project.`, hint);
    }
  } finally {
    connection.close();
  }
  const founding = await foundOnFiles({ ...caller, env: { ...caller.env, TEAMWORK_STORE: undefined } });
  const { project } = founding.team;
  founding.team.close();
  const { to } = await migrate(project, name, url, caller.env);
  const notes = [...founding.notes, `The ledger is in ${to}.`];
  return { ...founding, notes, team: await openTeamAt(project, name, caller.env) };
}
