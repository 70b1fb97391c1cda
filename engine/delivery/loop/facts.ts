import { join } from "node:path";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Team } from "../../project/team.ts";
import { readCache } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import { findRevision, isAncestor, landingsOn } from "../../system/git/revisions.ts";
import type { LoopFacts } from "../../team/loop/reason.ts";
import { closedTasks } from "../../team/tasks/lookup.ts";
import { branchesOf } from "../branches/names.ts";

type BaseFacts = Omit<LoopFacts, "ledgerProblems">;

/** What was found the last time, and for which base and landings. */
interface Memo {
  key: string;
  base?: string;
  /** The approval of the latest landing then. */
  latest?: string;
  facts: Omit<BaseFacts, "branches">;
}

async function citedOnBase({ project, base }: Team, since?: string): Promise<Set<string>> {
  return new Set((await landingsOn(project.root, base.name, { since })).map(({ hash }) => hash));
}

/** Whether nothing was missing, the base has only moved forward, and its new commits cite every new landing. */
async function isStillWhole(team: Team, base: string | undefined, memo: Memo | undefined): Promise<boolean> {
  const { latest } = team.state.landed;
  const known = latest.lastIndexOf(memo?.latest ?? "");
  if (!base || !memo?.base || memo.facts.missingLandings.length > 0 || known < 0) return false;
  const [forward, cited] = await Promise.all([
    isAncestor(team.project.root, memo.base, base),
    citedOnBase(team, memo.base),
  ]);
  return forward && latest.slice(known + 1).every((hash) => cited.has(hash));
}

/** The landings in the ledger that no commit on the base cites, less those that the CEO has waived. */
async function missingLandings(team: Team, base?: string, memo?: Memo): Promise<LoopFacts["missingLandings"]> {
  const { state } = team;
  if (state.landed.count === 0 || (await isStillWhole(team, base, memo))) return [];
  const cited = await citedOnBase(team);
  return closedTasks(state).flatMap(({ event: { task, mergeCommit, approval } }) => {
    const missing = mergeCommit && !cited.has(approval?.hash ?? "") && !state.landed.waived.includes(task);
    return missing ? { task, commit: mergeCommit } : [];
  });
}

/** What git says of the base. The slow parts depend only on its tip and the landings, and are remembered until either moves. */
export async function baseFacts(team: Team, { fresh = false } = {}): Promise<BaseFacts> {
  const { base, tasks: branches } = await branchesOf(team, team.base.name);
  const path = join(team.paths.runtime, "BaseFacts.json");
  const { origin, landed } = team.state;
  const latest = landed.latest.at(-1);
  const key = JSON.stringify([base, origin.ledgerId, landed.count, landed.waived, latest]);
  const memo = fresh ? undefined : readCache<Memo>(path);
  if (memo?.key === key && memo.facts.tree) return { ...memo.facts, branches };
  const [fingerprint, tip, missing] = await Promise.all([
    base && fingerprintOf(team.project.root, base),
    base === undefined ? undefined : findRevision(team.project.root, base),
    missingLandings(team, base, memo),
  ]);
  const facts = { fingerprint, tree: tip?.tree, missingLandings: missing };
  bestEffort(() => replaceFile(path, JSON.stringify({ key, base, latest, facts } satisfies Memo)));
  return { ...facts, branches };
}
