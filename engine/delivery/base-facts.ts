import { join } from "node:path";
import { readCache } from "../files/read.ts";
import { bestEffort, replaceFile } from "../files/write.ts";
import { fingerprintOf, landingsOn } from "../git/revisions.ts";
import type { Team } from "../project/team.ts";
import type { Facts } from "../team/loop/reason.ts";
import { closedTasks } from "../team/tasks/lookup.ts";
import { branchesOf } from "./branch-names.ts";

type BaseFacts = Omit<Facts, "ledgerProblems">;

/** The landings in the ledger that no commit on the base cites, less those that the CEO has waived. */
export async function missingLandings(team: Team): Promise<Facts["missingLandings"]> {
  const { state } = team;
  if (state.landed.count === 0) return [];
  const cited = new Set((await landingsOn(team.project.root, team.settings.Base)).map(({ hash }) => hash));
  return closedTasks(state).flatMap(({ event: { task, mergeCommit, approval } }) => {
    const missing = mergeCommit && !cited.has(approval?.hash ?? "") && !state.landed.waived.includes(task);
    return missing ? { task, commit: mergeCommit } : [];
  });
}

/** What git says of the base. The slow parts depend only on its tip and the landings, and are remembered until either moves. */
export async function baseFacts(team: Team, { fresh = false } = {}): Promise<BaseFacts> {
  const { base, tasks: branches } = await branchesOf(team, team.settings.Base);
  const path = join(team.paths.runtime, "BaseFacts.json");
  const key = JSON.stringify([base, team.state.origin.ledgerId, team.state.landed]);
  const known = fresh ? undefined : readCache<{ key: string; facts: Omit<BaseFacts, "branches"> }>(path);
  if (known?.key === key) return { ...known.facts, branches };
  const [fingerprint, missing] = await Promise.all([
    base && fingerprintOf(team.project.root, base),
    missingLandings(team),
  ]);
  const facts = { fingerprint, missingLandings: missing };
  bestEffort(() => replaceFile(path, JSON.stringify({ key, facts })));
  return { ...facts, branches };
}
