import type { Team } from "../../project/team.ts";
import { commitThatMerged, heldBy } from "../../system/git/merged.ts";
import { landingsOn } from "../../system/git/revisions.ts";
import { deliveredElsewhere, landingsDemanded, type Merge } from "../../team/briefs/closing.ts";
import { branchOn, briefsOn, type Scope } from "../../team/briefs/scope.ts";
import { briefOfTask } from "../../team/briefs/state.ts";

/** What git shows of where briefs' work has gone. */

interface Target {
  into: string;
  commit: string;
}

/** The other briefs whose work a base holds: by their commits or, after a rebase, by their trailers. */
export async function briefsHeld({ project: { root } }: Team, scope: Scope, tip: string): Promise<number[]> {
  const marked = deliveredElsewhere(scope).map(({ number, closed, lastLanding }) => {
    return { number, commits: [closed?.commit ?? [], lastLanding?.commit ?? []].flat(), cites: lastLanding?.approval };
  });
  const held = await heldBy(
    root,
    tip,
    marked.flatMap(({ commits }) => commits),
  );
  const lacking = marked.filter(({ commits }) => !commits.some((commit) => held.has(commit)));
  const cited = lacking.length > 0 ? (await landingsOn(root, { commit: tip })).map(({ hash }) => hash) : [];
  return marked
    .filter((each) => !lacking.includes(each) || cited.includes(each.cites ?? ""))
    .map(({ number }) => number);
}

/**
 * Whether the work of a base's briefs is in one of the targets. The base itself is one where it lacks the `missing`
 * landings, which may have come back to it as a squash.
 */
export async function findMerge(
  { project: { root } }: Team,
  scope: Scope,
  tip: string | undefined,
  targets: readonly Target[],
  missing: readonly string[],
): Promise<Merge | undefined> {
  const { briefs } = scope.state;
  const landings = landingsDemanded(scope).flatMap(({ seq, event }) => {
    const brief = briefOfTask(briefs, event, seq)?.number;
    return brief === undefined ? [] : { ...event, brief };
  });
  const squashed = tip !== undefined && !branchOn(scope) ? [{ into: scope.base, commit: tip }] : [];
  for (const { into, commit: target } of [...targets, ...squashed]) {
    const isItself = into === scope.base;
    const wanted = landings.filter(({ task }) => !isItself || missing.includes(task));
    const last = wanted.at(-1);
    if (!last) continue;
    const numbers = wanted.map(({ brief }) => brief);
    // A follow-up that has landed nothing yet still has its work to do.
    if (branchOn(scope) && briefsOn(scope).some(({ number }) => !numbers.includes(number))) continue;
    const cited = isItself ? [] : await landingsOn(root, { commit: target });
    const citing = wanted.map(({ approval }) => cited.find(({ hash }) => hash === approval?.hash)?.commit);
    let commit = citing.every(Boolean) ? citing.at(-1) : undefined;
    for (const head of new Set([last.mergeCommit, isItself || missing.length > 0 ? undefined : tip]))
      if (head) commit ??= await commitThatMerged(root, head, target);
    if (commit) return { briefs: [...new Set(numbers)], into, commit };
  }
  return undefined;
}
