import { rmSync } from "node:fs";
import { openTeamAt } from "../../delivery/open-team.ts";
import { cannotAnswer, refusal } from "../../failure.ts";
import { firstRecord } from "../../ledger/chain.ts";
import { knownHead } from "../../ledger/known-head.ts";
import { type DatabaseAddress, parseAddress } from "../../ledger/postgres/address.ts";
import { Connection } from "../../ledger/postgres/connection.ts";
import { hasRecord, type TeamRow, teamsIn } from "../../ledger/postgres/teams.ts";
import { readAttachment } from "../../project/attachment.ts";
import { folderOf, teamNamedBy, teamNameFor, teamNames } from "../../project/choose-team.ts";
import { commit } from "../../project/commit.ts";
import { noteTeam } from "../../project/known-teams.ts";
import { teamPaths } from "../../project/paths.ts";
import type { Caller } from "../../project/session.ts";
import { attach } from "../../project/shared/machine.ts";
import type { Team } from "../../project/team.ts";
import { confirmProject } from "../../system/git/layout.ts";
import { type Project, realFolder } from "../../system/git/locate.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { ENGINE } from "../../team/turn.ts";
import { shownWord } from "../../text.ts";
import { fillInTree } from "../setup/create.ts";

/** Attaches a clone to a team in the database, and gives it that team's views and settings. It is safe to repeat. */
export async function joinTeam(caller: Caller, url: string): Promise<Team> {
  const address = parseAddress(url);
  const folder = folderOf(caller);
  const project = await confirmProject(realFolder(folder), caller.env);
  if (!project)
    throw cannotAnswer("no-clone", `${folder} is not in a git repository.`, "Clone the project, and run this there.");
  const connection = new Connection(address);
  try {
    const given = teamNamedBy(caller);
    const row = choose(project, await teamsOfProject(connection, project), given, address);
    const paths = teamPaths(project, row.name);
    if (teamNames(project).includes(row.name)) await requireSameChain(connection, project, row);
    rmSync(paths.pending, { recursive: true, force: true });
    attach(paths, address, row.ledgerId, true);
    fillInTree(project, paths);
    const team = await openTeamAt(project, row.name, { ...caller.env, TEAMWORK_STORE: url });
    await commit(team, { by: ENGINE }, () => []);
    noteTeam(team, caller.env);
    return team;
  } finally {
    connection.close();
  }
}

/** The open teams whose first commit this clone has. */
export async function teamsOfProject(connection: Connection, project: Project | undefined): Promise<TeamRow[]> {
  const ours: TeamRow[] = [];
  for (const row of (await teamsIn(connection)).filter(({ open }) => open)) {
    if (project && (row.rootCommit === "" || (await findRevision(project.root, row.rootCommit)))) ours.push(row);
  }
  return ours;
}

function choose(
  project: Project,
  rows: readonly TeamRow[],
  given: string | undefined,
  { shown }: DatabaseAddress,
): TeamRow {
  const names = rows.map(({ name }) => name);
  const wanted = teamNameFor(project.root, given, names);
  const row = rows.find(({ name }) => name === wanted);
  // The name is used for a folder, so one from the database is validated like a typed one.
  if (row && teamNameFor(project.root, row.name, []) === row.name) return row;
  if (rows.length > 0)
    throw cannotAnswer("no-team", `${shown} has no team named ${wanted}.`, `Its teams are ${names.join(", ")}.`);
  const hint = `Run this in a full clone of the team's project, or first run \`teamwork store migrate --to ${shownWord(shown)}\` where the team is.`;
  throw cannotAnswer("no-team", `${shown} has no team for this project.`, hint);
}

/** A local ledger becomes a copy of the database's, so it must have no record that the database lacks. */
async function requireSameChain(connection: Connection, project: Project, row: TeamRow): Promise<void> {
  const paths = teamPaths(project, row.name);
  const attached = readAttachment(paths);
  const first = attached ? undefined : firstRecord(paths.ledger);
  const same = (attached?.ledgerId ?? first?.hash) === row.ledgerId;
  if (same && (await hasRecord(connection, row.id, knownHead(paths.knownHead)))) return;
  const message = `This clone has a team named ${row.name}, with records that ${connection.address.shown} lacks.`;
  throw refusal(
    "team-exists",
    message,
    attached && same ? "Run `teamwork ledger restore`." : "Join from a fresh clone.",
  );
}
