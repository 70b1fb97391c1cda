import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { git } from "../../system/git/git.ts";
import { requireOpenBrief } from "../../team/briefs/lookup.ts";
import { decideStopReported, decideWantPull } from "../../team/briefs/rules.ts";
import { baseOfBrief, branchOn, briefsOn } from "../../team/briefs/scope.ts";
import type { Pull } from "../../team/remote/state.ts";
import { ENGINE } from "../../team/turn.ts";
import { count, lines } from "../../text.ts";
import { freeNameFor } from "../briefs/add.ts";
import { recordMerges } from "../briefs/close.ts";
import { loopVerdict } from "../loop/verdict.ts";
import { verifyBase } from "../loop/verify.ts";
import { type Describe, followPull } from "./brief-pull.ts";
import { fetchUpstream, type Host, openHost } from "./upstream.ts";

/** The base's commit, once all is proved on it. What only needs running again is run. */
async function requireStop(session: Session, number: number): Promise<string> {
  await verifyBase(session, {});
  const { verdict, reasons, commit } = await loopVerdict(session, { base: session.base.name });
  if (verdict === "STOP" && commit) return commit;
  const message = `Brief ${number} is not finished: ${count(reasons.length, "reason")} against STOP.`;
  throw refusal("not-finished", message, "Run `teamwork run`, and then this again.").with({
    detail: lines(reasons.slice(0, 10).map((each) => each.message)),
  });
}

/** Work on the team's own base goes up from that branch or, where it is the remote's default, from one cut at its tip. */
async function adopt(session: Session, { remote }: Host, commit: string): Promise<Session> {
  const { name } = session.base;
  const from = (await remote.defaultBranch()) ?? name;
  await fetchUpstream(session, remote, from);
  const briefs = briefsOn(session.turn());
  const base = from === name ? await freeNameFor(session, briefs.at(-1) ?? { text: "" }, remote) : name;
  if (base !== name) await git(session.team.project.root, ["update-ref", `refs/heads/${base}`, commit, ""]);
  const terms = { base, from, briefs: briefs.map(({ number }) => number), isAdopted: base === name || undefined };
  const [{ team }, own] = [session, session.on(base)];
  const record = () => session.commit(() => [{ type: "branch.cut", ...terms, wantsPull: true }]);
  await (team.isShared() ? (await import("../shared/share.ts")).shareCut(team, own.base, commit, record) : record());
  return own;
}

/** Pushes a finished brief and opens its pull request, or brings the one that it has up to date. */
export async function openPullOf(
  caller: Session,
  number: number,
  describe: Describe,
): Promise<Pull & { host: string; head: string; base: string }> {
  await recordMerges(caller);
  requireOpenBrief(caller.state, number);
  let session = caller.on(baseOfBrief(caller, number));
  const host = await openHost(session);
  host.forge.requireToken();
  const own = branchOn(session.turn());
  if (own?.pull) await followPull(session, host, describe);
  requireOpenBrief(session.state, number);
  const first = await requireStop(session, number);
  if (!own) session = await adopt(session, host, first);
  else if (!own.wantsPull) {
    await fetchUpstream(session, host.remote, own.from);
    await session.commit(decideWantPull);
  }
  // From here on it keeps up with the remote, which may be ahead of this clone.
  const commit = await requireStop(session, number);
  await session.commitIfAny((turn) => decideStopReported(turn, commit), ENGINE);
  await followPull(session, host, describe);
  requireOpenBrief(session.state, number);
  const { pull, name: head = "", from: base = "" } = branchOn(session.turn()) ?? {};
  if (pull) return { ...pull, host: host.forge.name, head, base };
  throw refusal("branch-moved", `${head} moved meanwhile, so nothing was opened.`, "Run this again.");
}
