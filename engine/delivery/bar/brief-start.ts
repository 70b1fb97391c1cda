import type { Session } from "../../project/session.ts";
import { findRevision, landingsOn, type Revision } from "../../system/git/revisions.ts";
import { firstLandingSince } from "../../team/briefs/rules.ts";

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
