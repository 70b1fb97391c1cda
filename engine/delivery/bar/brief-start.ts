import type { Session } from "../../project/session.ts";
import { findRevision, landingsOn, mergeBase, type Revision } from "../../system/git/revisions.ts";
import { firstLandingSince } from "../../team/briefs/rules.ts";
import { branchOn } from "../../team/briefs/scope.ts";
import { closedTasks } from "../../team/tasks/lookup.ts";
import { ENGINE } from "../../team/turn.ts";
import { upstreamRef } from "../branches/names.ts";

/** The base as it was before any of a brief's work. Where that is not on record, or is gone, it is worked out and recorded. */
export async function startOf(session: Session, brief: number): Promise<Revision> {
  const { root } = session.team.project;
  const recorded = await findRevision(root, session.state.briefs.starts[brief] ?? "");
  if (recorded) return recorded;
  const { approval, mergeCommit } = firstLandingSince(session.state, brief) ?? {};
  const [cited] = approval ? await landingsOn(root, session.base.name, { mentioning: approval.hash }) : [];
  const landing = cited?.commit ?? mergeCommit;
  const start = (landing && (await findRevision(root, `${landing}^`))) || (await session.base.tip());
  await session.commit(() => [{ type: "brief.began", brief, commit: start.commit }]);
  return start;
}

/** The commits whose faults are not the team's: the base as the team found it, and what a brief's own branch has taken in. */
export async function commitsFound(session: Session): Promise<string[]> {
  const { team, state, base } = session;
  const { root } = team.project;
  const turn = session.turn(ENGINE);
  const own = branchOn(turn);
  const onward =
    own &&
    [upstreamRef(team, own.from), `refs/heads/${own.from}`].map((ref) =>
      mergeBase(root, `refs/heads/${base.name}`, ref),
    );
  const [closed] = closedTasks(state).flatMap(({ event }) => event.mergeCommit ?? []);
  const first = state.origin.commit ?? state.briefs.starts[1] ?? (closed ? `${closed}^` : `refs/heads/${base.name}`);
  const names = [first, ...(await Promise.all(onward || []))];
  const found = await Promise.all(names.map((name) => (name ? findRevision(root, name) : undefined)));
  return [...new Set(found.flatMap((revision) => revision?.commit ?? []))];
}
