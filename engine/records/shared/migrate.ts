import { fdatasyncSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { verifyLedger } from "../../delivery/loop/integrity.ts";
import { openTeamAt, withTeam } from "../../delivery/open-team.ts";
import { follow } from "../../delivery/shared/follow.ts";
import { hasRemote } from "../../delivery/shared/remote.ts";
import { shareEverything, takeEveryBranch } from "../../delivery/shared/share.ts";
import { Failure, nothingToDo, refusal } from "../../failure.ts";
import { FileStore } from "../../ledger/file-store.ts";
import { type DatabaseAddress, parseAddress } from "../../ledger/postgres/address.ts";
import { Connection } from "../../ledger/postgres/connection.ts";
import { enrol, hasRecord, openAt, teamsIn, upload } from "../../ledger/postgres/teams.ts";
import { EMPTY } from "../../ledger/record.ts";
import { commit, record } from "../../project/commit.ts";
import { copySettings, saveSettings, settingsText } from "../../project/settings-file.ts";
import { sharedWriter } from "../../project/shared/commit.ts";
import { fetchEveryFile } from "../../project/shared/files.ts";
import { attach } from "../../project/shared/machine.ts";
import { sharedSettingsEvent } from "../../project/shared/settings.ts";
import { isSupervised } from "../../project/supervision.ts";
import type { Team } from "../../project/team.ts";
import { withFile } from "../../system/files/read.ts";
import { removeFile, syncFolder } from "../../system/files/write.ts";
import type { Project } from "../../system/git/locate.ts";
import { rootCommitOf } from "../../system/git/revisions.ts";
import type { TeamEvent } from "../../team/events.ts";
import { ENGINE } from "../../team/turn.ts";
import { shownWord } from "../../text.ts";
import { awaitSilentMachines, endingLostRuns } from "./running.ts";

interface Migration {
  team: string;
  from: string;
  to: string;
  records: number;
  head: string;
  /** Why earlier work could not be sent to the other machines. */
  unshared?: string;
}

const FILES = "file";

/**
 * Moves a team by way of this clone's ledger file. One record closes the old store, and the new one opens only once it
 * holds that record, so at no moment can both be written. Cut short anywhere, it is finished by running it again.
 */
export async function migrate(project: Project, name: string, to: string, env: NodeJS.ProcessEnv): Promise<Migration> {
  const target = /^files?$/.test(to) ? undefined : parseAddress(to);
  return withTeam(openTeamAt(project, name, env, { moving: true }), async (team) => {
    if (isSupervised(team.paths))
      throw refusal("supervised", "The team cannot move while its supervisor runs.", "Run `teamwork down` first.");
    const { intact, problems } = await verifyLedger(team);
    if (!intact) throw refusal("ledger-broken", problems.join(" "), "Run `teamwork ledger restore`.");
    if (team.isShared()) await fetchEveryFile(team);
    const from = team.machine?.store.connection.address.shown ?? FILES;
    await (target ? moveToDatabase(team, target) : moveToFiles(team));
    const moved = { team: name, from, to: target?.shown ?? FILES, records: team.head.seq, head: team.head.hash };
    return { ...moved, unshared: target && (await shareEarlierWork(team, to, env)) };
  });
}

/** The migration has already succeeded, so a failure here is returned as text and not thrown. */
async function shareEarlierWork(old: Team, url: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  let team: Team | undefined;
  try {
    team = await openTeamAt(old.project, old.name, { ...env, TEAMWORK_STORE: url });
    if (!team.isShared()) return undefined;
    await shareEverything(team);
    if (await hasRemote(team)) return undefined;
    return `This clone has none; other machines need \`git remote add ${team.settings.Remote.Name} <address>\` here.`;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return error.message;
  } finally {
    team?.close();
  }
}

async function moveToDatabase(team: Team, target: DatabaseAddress): Promise<void> {
  const { paths, machine } = team;
  const { ledgerId } = team.state.origin;
  const connection = new Connection(target);
  try {
    const rootCommit = await rootCommitOf(team.project.root, team.base.name);
    const others = (await teamsIn(connection)).filter((each) => each.open && each.ledgerId !== ledgerId);
    if (others.some((each) => each.name === team.name && each.rootCommit === rootCommit)) {
      const message = `${target.shown} already has another team named ${team.name} for this project.`;
      throw refusal(
        "team-exists",
        message,
        `In a clone with no team, run \`teamwork join ${shownWord(target.shown)}\`.`,
      );
    }
    const { id, open } = await enrol(connection, { ledgerId, name: team.name, rootCommit });
    const closed = await isClosed(team);
    if (open && !closed && machine) throw alreadyThere(target.shown);
    if (!(closed && (await hasRecord(connection, id, team.head)))) {
      // Most of the copying, and whatever can be wrong with the database, comes before the old store closes.
      if (!closed) await upload(connection, id, paths.ledger);
      await close(team, target.shown);
      await upload(connection, id, paths.ledger);
    }
    await openAt(connection, id, team.head);
    copySettings(paths, team.settingsFile.text);
    rmSync(paths.pending, { recursive: true, force: true });
    attach(paths, target, ledgerId);
  } finally {
    connection.close();
  }
}

async function moveToFiles(team: Team): Promise<void> {
  const { paths } = team;
  if (!team.machine && !(await isClosed(team))) throw alreadyThere("files");
  await close(team, FILES);
  if (team.isShared()) await takeEveryBranch(team);
  // Reading from the start rewrites this clone's copy, which is the ledger from here on.
  for await (const _ of team.store.read(EMPTY));
  withFile(paths.ledger, "r+", fdatasyncSync);
  syncFolder(paths.tree);
  const files = new FileStore(paths);
  await files.requireUntouched();
  files.copyUpTo(team.head);
  saveSettings(paths, settingsText(team.settings));
  removeFile(paths.attachment);
  syncFolder(dirname(paths.attachment));
}

async function isClosed({ machine, state }: Team): Promise<boolean> {
  if (!machine) return state.origin.movedTo !== undefined;
  const [row] = await teamsIn(machine.store.connection, state.origin.ledgerId);
  return !row?.open;
}

/** Closes the old store. An unfinished migration cannot change its target, which may be open already. */
async function close(team: Team, to: string): Promise<void> {
  if (await isClosed(team)) {
    const begun = team.state.origin.movedTo ?? FILES;
    if (begun === to) return;
    const hint = `Finish that first: \`teamwork store migrate --to ${shownWord(begun)}\`.`;
    throw refusal("move-unfinished", `The team has begun to move to ${begun}.`, hint);
  }
  const settings = to === FILES ? [] : [await sharedSettingsEvent(team.settingsFile)];
  const moving: TeamEvent[] = [...settings, { type: "store.moved", ref: to }];
  if (!team.isShared()) return void (await commit(team, { by: ENGINE }, () => moving));
  await awaitSilentMachines(team);
  // A team on files fetches nothing, so it does not leave without the others' code. What is stale here is archived.
  if (to === FILES) await follow(team);
  const writer = sharedWriter(team, { to, machine: team.machine.name });
  await record(team, writer, { by: ENGINE }, (turn) => [...endingLostRuns(team, turn), ...moving]);
}

function alreadyThere(where: string): Error {
  return nothingToDo("already-there", `The team is on ${where} already.`, "There is nothing to move.");
}
