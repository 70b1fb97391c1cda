import { existsSync } from "node:fs";
import { join } from "node:path";
import { firstRecord } from "../../ledger/chain.ts";
import { EMPTY } from "../../ledger/record.ts";
import { type Restoration, restoreLedger } from "../../ledger/restore.ts";
import type { Store } from "../../ledger/store.ts";
import { type Checkpoint, type Verification, verifyChain } from "../../ledger/verify.ts";
import { type TeamPaths, teamPaths } from "../../project/paths.ts";
import { readSettings } from "../../project/settings-file.ts";
import { openStore } from "../../project/team.ts";
import { BRIEF_MS, withLock } from "../../system/files/lock.ts";
import type { Project } from "../../system/git/locate.ts";
import { landingsOn } from "../../system/git/revisions.ts";
import type { Cited } from "../../system/git/trailers.ts";
import { archiveRef, branchesOf, refsUnder } from "../branches/names.ts";
import { checkpointOf, MANIFEST, readManifest } from "./audit-manifest.ts";

/** These work on a team whose ledger may not load, so they take its place and name, not an open team. */
interface TeamPlace {
  project: Project;
  name: string;
  /** An open team's. */
  store?: Store;
}

/** With both settings files gone, the first record still names the base. */
async function baseOf(paths: TeamPaths): Promise<string> {
  const first = existsSync(paths.settings) || existsSync(paths.settingsCopy) ? undefined : firstRecord(paths.ledger);
  const recorded = first?.events.find((event) => event.type === "settings.changed");
  return (await readSettings(paths, { settings: recorded?.settings })).settings.Base;
}

export async function trailersOf({ project }: TeamPlace, paths: TeamPaths): Promise<Cited[]> {
  return landingsOn(project.root, await baseOf(paths));
}

/** A manifest that cannot be read says nothing against the ledger, and restoring would not mend it. */
export function lastExport({ project }: TeamPlace): Checkpoint | undefined {
  const { manifest } = readManifest(join(project.root, MANIFEST));
  return manifest && checkpointOf(manifest);
}

/** Rehashes the whole ledger, and holds it against the known head, the trailers on the base and the last export. */
export async function verifyLedger(place: TeamPlace): Promise<Verification> {
  const paths = teamPaths(place.project, place.name);
  const cited = await trailersOf(place, paths);
  const store = place.store ?? (await openStore(paths, process.env)).store;
  return verifyChain(store.read(EMPTY), cited, lastExport(place)).finally(() => place.store ?? store.close());
}

export async function restoreTeamLedger(place: TeamPlace, by: string, acceptLoss?: string): Promise<Restoration> {
  const paths = teamPaths(place.project, place.name);
  const { machine } = await openStore(paths, process.env);
  if (machine)
    return (await import("../../project/shared/restore.ts")).restoreDatabase(
      place,
      machine,
      await baseOf(paths),
      acceptLoss,
    );
  const [cited, branches, archived] = await Promise.all([
    trailersOf(place, paths),
    branchesOf(place, await baseOf(paths)),
    refsUnder(place.project.root, archiveRef(place, "")),
  ]);
  const usedIds = [...cited.flatMap(({ task }) => task ?? []), ...branches.tasks, ...archived].flatMap(
    (text) => text.match(/T-\d+/g)?.at(-1) ?? [],
  );
  const exported = lastExport(place);
  if (exported) cited.push({ ...exported, commit: exported.source });
  return withLock([paths.lock("Write")], BRIEF_MS, async () =>
    restoreLedger(paths, { cited, usedIds }, by, acceptLoss),
  );
}
