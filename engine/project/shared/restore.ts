import { renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { refusal } from "../../failure.ts";
import { chainHolds, firstRecord } from "../../ledger/chain.ts";
import { knownHead } from "../../ledger/known-head.ts";
import { enrol, hasRecord, headOf, openAt, upload } from "../../ledger/postgres/teams.ts";
import type { Restoration } from "../../ledger/restore.ts";
import { inFolderOf } from "../../system/files/write.ts";
import type { Project } from "../../system/git/locate.ts";
import { rootCommitOf } from "../../system/git/revisions.ts";
import { teamPaths } from "../paths.ts";
import type { Machine } from "./machine.ts";

/** Gives a database that has lost its latest records, as after a restore from a backup, this machine's copy of them. */
export async function restoreDatabase(
  { project, name }: { project: Project; name: string },
  { store: { connection } }: Machine,
  base: string,
  acceptLoss?: string,
): Promise<Restoration> {
  const paths = teamPaths(project, name);
  const ledgerId = firstRecord(paths.ledger)?.hash;
  const elsewhere = "Run this on another of the team's machines, or restore the database from a backup.";
  if (ledgerId === undefined) throw refusal("ledger-gone", "This machine has no copy of the ledger.", elsewhere);
  const { id } = await enrol(connection, { ledgerId, name, rootCommit: await rootCommitOf(project.root, base) });
  const [theirs, known] = [await headOf(connection, id), knownHead(paths.knownHead)];
  if (await hasRecord(connection, id, known))
    throw refusal("store-damaged", "The database's records were changed, not lost.", "Restore it from a backup.");
  if (theirs.seq === 0 || chainHolds(paths.ledger, theirs)) {
    const head = await upload(connection, id, paths.ledger);
    await openAt(connection, id, head);
    return { records: head.seq, from: paths.ledger };
  }
  if (acceptLoss === undefined) {
    const hint =
      'To go on with the database\'s, and keep this copy aside: `teamwork ledger restore --accept-loss "<why>"`.';
    throw refusal("records-lost", "The database has gone on without records that this machine has seen.", hint);
  }
  const kept = join(paths.setAside, `Ledger${new Date().toISOString().replace(/\D/g, "")}.jsonl`);
  inFolderOf(kept, () => renameSync(paths.ledger, kept));
  rmSync(paths.knownHead, { recursive: true, force: true });
  return { records: theirs.seq, from: connection.address.shown, keptAt: relative(paths.tree, kept) };
}
