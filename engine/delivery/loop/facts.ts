import { join } from "node:path";
import { sha256 } from "../../digest.ts";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import type { Team } from "../../project/team.ts";
import { readCache } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import { findRevision, isAncestor, landingsOn } from "../../system/git/revisions.ts";
import { deliveredElsewhere, landingsDemanded } from "../../team/briefs/closing.ts";
import { branchOn, type Checks, checksOn, type Scope } from "../../team/briefs/scope.ts";
import type { LoopFacts } from "../../team/loop/reason.ts";
import { ENGINE } from "../../team/turn.ts";
import { short } from "../../text.ts";
import { branchesOf, upstreamRef } from "../branches/names.ts";

export type BaseFacts = Omit<LoopFacts, "ledgerProblems">;

/** What was found the last time, and for which base and landings. */
interface Memo {
  key: string;
  /** Of the briefs then, and the approval of the latest landing. */
  briefs: string;
  latest?: string;
  facts: Omit<BaseFacts, "branches">;
}

const TRUNKS = ["main", "master"];

const loadMerges = () => import("../briefs/merges.ts");

async function citedOn({ project }: Team, commit: string | undefined, since?: string): Promise<Set<string>> {
  return new Set((commit ? await landingsOn(project.root, { commit }, { since }) : []).map(({ hash }) => hash));
}

/** Whether nothing was missing, the base has only moved forward, and its new commits cite every new landing. */
async function isStillWhole(team: Team, tip: string | undefined, memo: Memo | undefined): Promise<boolean> {
  const { latest } = team.state.landed;
  const known = latest.lastIndexOf(memo?.latest ?? "");
  const before = memo?.facts.commit;
  if (!tip || !before || memo.facts.missingLandings.length > 0 || known < 0) return false;
  const [forward, cited] = await Promise.all([isAncestor(team.project.root, before, tip), citedOn(team, tip, before)]);
  return forward && latest.slice(known + 1).every((hash) => cited.has(hash));
}

/** The landings that the base must hold, and that no commit on it cites. */
async function missingLandings(
  team: Team,
  scope: Scope,
  tip?: string,
  memo?: Memo,
): Promise<LoopFacts["missingLandings"]> {
  if (scope.state.landed.count === 0 || (await isStillWhole(team, tip, memo))) return [];
  const cited = await citedOn(team, tip);
  const missing: LoopFacts["missingLandings"] = [];
  for (const { event } of landingsDemanded(scope)) {
    const { task, mergeCommit: commit = "", approval, byHand } = event;
    const isThere = byHand
      ? tip && (await isAncestor(team.project.root, commit, tip))
      : cited.has(approval?.hash ?? "");
    if (!isThere) missing.push({ task, commit });
  }
  return missing;
}

/** The refs that a base's work may be merged into. The first is the one that a brief's own branch keeps up with. A pull request is merged only on the remote. */
function refsOnward(team: Team, scope: Scope): { into: string; ref: string }[] {
  const branch = branchOn(scope);
  const names = branch ? [branch.from] : TRUNKS.includes(scope.base) ? [] : TRUNKS;
  return names.flatMap((into) => {
    const [here, read] = [`refs/heads/${into}`, upstreamRef(team, into)];
    const refs = [...(branch?.wantsPull ? [read] : [here, read]), `refs/remotes/${scope.settings.Remote.Name}/${into}`];
    return refs.map((ref) => ({ into, ref }));
  });
}

/** What git says of a base. The slow parts depend only on tips, landings and briefs, and are remembered until one moves. */
export async function baseFacts(team: Team, scope: Scope, { fresh = false } = {}): Promise<BaseFacts> {
  const { root } = team.project;
  const { origin, landed, briefs } = scope.state;
  const onward = refsOnward(team, scope);
  const {
    base: commit,
    tasks: branches,
    others,
  } = await branchesOf(
    team,
    scope.base,
    onward.map(({ ref }) => ref),
  );
  const path = join(
    team.paths.runtime,
    `BaseFacts${scope.base === scope.settings.Base ? "" : short(sha256(scope.base))}.json`,
  );
  const latest = landed.latest.at(-1);
  const [branch, elsewhere] = [branchOn(scope), deliveredElsewhere(scope).map(({ number }) => number)];
  const ofBriefs = JSON.stringify([
    scope.base,
    briefs.list.map(({ closed, base }) => closed?.how ?? base),
    briefs.baseChangedAt,
  ]);
  const key = JSON.stringify([
    commit,
    others,
    origin.ledgerId,
    landed.count,
    landed.waived,
    latest,
    ofBriefs,
    elsewhere,
  ]);
  const memo = fresh ? undefined : readCache<Memo>(path);
  if (memo?.key === key) return { ...memo.facts, branches };

  const [upstream] = branch && !branch.isAdopted ? others : [];
  const [fingerprint, tip, missing, holds, isLevel] = await Promise.all([
    commit && fingerprintOf(root, commit),
    commit === undefined ? undefined : findRevision(root, commit),
    missingLandings(team, scope, commit, memo?.briefs === ofBriefs ? memo : undefined),
    commit && elsewhere.length > 0 ? (await loadMerges()).briefsHeld(team, scope, commit) : [],
    !upstream || !commit || isAncestor(root, upstream, commit),
  ]);
  const targets = onward.flatMap(({ into }, at) =>
    others.indexOf(others[at]) === at && others[at] ? { into, commit: others[at] } : [],
  );
  const mayBeMerged = landed.count > 0 && targets.length + missing.length > 0;
  const merge = mayBeMerged
    ? await (await loadMerges()).findMerge(
        team,
        scope,
        commit,
        targets,
        missing.map(({ task }) => task),
      )
    : undefined;
  const facts = {
    commit,
    fingerprint,
    tree: tip?.tree,
    missingLandings: missing,
    holds,
    merge,
    behind: isLevel ? undefined : upstream,
  };
  bestEffort(() => replaceFile(path, JSON.stringify({ key, briefs: ofBriefs, latest, facts } satisfies Memo)));
  return { ...facts, branches };
}

/** What must pass on the session's base. Git is asked only where another brief's work could be there. */
export async function checksOfBase(session: Session): Promise<Checks> {
  const scope = session.turn(ENGINE);
  return checksOn(scope, deliveredElsewhere(scope).length > 0 ? (await baseFacts(session.team, scope)).holds : []);
}
