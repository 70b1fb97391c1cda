import type { Session } from "../../project/session.ts";
import { changeSettings } from "../../project/settings-file.ts";
import { isSupervised } from "../../project/supervision.ts";
import { branchTip } from "../../system/git/revisions.ts";
import { decideMerged } from "../../team/briefs/closing.ts";
import { baseNames } from "../../team/briefs/scope.ts";
import type { TeamEvent } from "../../team/events.ts";
import { type Decide, ENGINE } from "../../team/turn.ts";
import { baseFacts } from "../loop/facts.ts";
import { successorOf } from "../loop/survey.ts";

/** Closes briefs by this rule, and keeps the commits of the tasks that it drops. Says where those are. */
export async function closeBriefs(
  session: Session,
  rule: Decide,
  by?: string,
): Promise<{ events: TeamEvent[]; notes: string[] }> {
  const events = await session.commit(rule, by);
  const notes: string[] = [];
  for (const { task } of events.flatMap((event) => (event.type === "task.closed" && event.branch ? event : []))) {
    const kept = await (await import("../branches/archive.ts")).archiveAndTell(session, task);
    if (kept) notes.push(`${task}: ${kept}`);
  }
  return { events, notes };
}

/** Closes each brief that git shows to be merged. A team whose base was deleted after that moves to where its work went. */
export async function recordMerges(session: Session): Promise<void> {
  const { team, state } = session;
  if (state.landed.count === 0) return;
  for (const base of baseNames(session)) {
    const own = session.on(base);
    const facts = await baseFacts(team, own.turn(ENGINE));
    const { merge } = facts;
    if (merge && decideMerged(own.turn(ENGINE), merge).length > 0)
      await own.commit((turn) => decideMerged(turn, merge), ENGINE);
    const next = successorOf({ turn: own.turn(ENGINE), facts });
    if (!next || isSupervised(team.paths) || !(await branchTip(team.project.root, next))) continue;
    changeSettings(team.paths, team.settingsFile, { Base: next });
    await own.commit(() => [{ type: "base.changed", from: base, base: next }], ENGINE);
    session.caller.warn?.(`${base} was merged and is gone, so work now lands on ${next}.`);
  }
}
