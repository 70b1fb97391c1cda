import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { heldBy } from "../../system/git/merged.ts";
import { findRevision, isAncestor } from "../../system/git/revisions.ts";
import { maskText } from "../../system/secrets/mask.ts";
import type { BriefBranch } from "../../team/briefs/branches.ts";
import { closingBriefs } from "../../team/briefs/closing.ts";
import { branchOn, briefsOn } from "../../team/briefs/scope.ts";
import type { BriefEnd } from "../../team/briefs/state.ts";
import type { Pull } from "../../team/remote/state.ts";
import { findTask, taskWithKey } from "../../team/tasks/lookup.ts";
import { decideFeedback, markOf, remarksLeftAlone } from "../../team/tracker/feedback.ts";
import { followedPull } from "../../team/tracker/state.ts";
import { ENGINE } from "../../team/turn.ts";
import { oneLine, short, some } from "../../text.ts";
import { closeBriefs } from "../briefs/close.ts";
import { takeIn } from "../briefs/keep-up.ts";
import { followRewrite } from "../briefs/rewritten.ts";
import { unpushedLandings } from "../briefs/unpushed.ts";
import { readingOf } from "./ci.ts";
import { unless } from "./forge/client.ts";
import type { PullState } from "./forge/tracker.ts";
import { fitToPost } from "./posting.ts";
import { requireNoSecrets, secretsInCommits } from "./secret-scan.ts";
import { admittedRemarks, answerThreads } from "./threads.ts";
import { fetchUpstream, type Host } from "./upstream.ts";

const LONGEST_TITLE = 100;

/** Gives the report on a session's base, as a pull request shows it. */
export type Describe = (session: Session) => Promise<string>;

/**
 * Brings a brief's pull request and the team into step: takes in its end or what others pushed, pushes what is proved,
 * answers threads, and makes tasks of what is asked. Every step can be cut off and repeated. It gives the number of
 * comments that it left alone.
 */
export function followPull(session: Session, host: Host, describe: Describe): Promise<number> {
  return withLock([session.team.paths.lock("Pulls")], PATIENT_MS, async () => {
    await session.team.refresh();
    const branch = branchOn(session.turn(ENGINE));
    if (!branch?.wantsPull) return 0;
    const { tracker } = host.forge;
    const known = branch.pull ?? (branch.pushed ? await pullLost(session, host, branch) : undefined);
    const found = known && (await tracker.pull(known.number));
    if (known && found && found.state !== "open") return endBriefs(session, host, branch, known, found).then(() => 0);
    const upstream = await fetchUpstream(session, host.remote, branch.from);
    await publish(session, host, { ...branch }, upstream, describe);
    return takeFeedback(session, host);
  });
}

function markOfBranch({ state }: Session, { name, briefs }: BriefBranch): string {
  return markOf(state, "", name, String(briefs[0]));
}

/** One that was opened without the answer coming back, and has ended since. */
async function pullLost(session: Session, { forge }: Host, branch: BriefBranch): Promise<Pull | undefined> {
  return (await forge.tracker.endedPulls(branch.name)).find(({ body }) => body.includes(markOfBranch(session, branch)));
}

async function endBriefs(
  session: Session,
  host: Host,
  branch: BriefBranch,
  pull: Pull,
  { state, mergeCommit }: PullState,
): Promise<void> {
  const url = oneLine(pull.url, 200);
  // Where its work went must be here, for the next brief to start from and for its criteria to follow.
  const tip = state === "merged" ? await host.remote.fetch(branch.from) : undefined;
  if (tip) await fetchUpstream(session, host.remote, branch.from);
  const commit = mergeCommit && (await findRevision(session.team.project.root, mergeCommit)) ? mergeCommit : tip;
  const missed = await unpushedLandings(session);
  const without =
    missed.length > 0
      ? ` lacked ${some(missed.map(({ task }) => task))}, which had landed on ${branch.name} and had not been pushed. To take that too: \`git cherry-pick ${missed.map(({ commit }) => short(commit)).join(" ")}\`.`
      : "";
  const end: BriefEnd =
    state === "merged"
      ? { how: "merged", into: branch.from, commit, reason: url + without }
      : { how: "dropped", reason: `${url} was closed.` };
  await closeBriefs(session, (turn) => closingBriefs(turn, branchOn(turn)?.briefs ?? [], end), ENGINE);
}

/** Only a commit that reached STOP is pushed, and never by force. */
async function publish(
  session: Session,
  { remote, forge }: Host,
  branch: BriefBranch,
  upstream: string,
  describe: Describe,
): Promise<void> {
  const { root } = session.team.project;
  const { name: base, proved, pull } = branch;
  const theirs = pull || proved ? await remote.fetch(base) : undefined;
  if (theirs && branch.pushed && !(await isAncestor(root, branch.pushed, theirs)))
    return followRewrite(session, `${remote.name}/${base}`, branch.pushed, theirs);
  const { commit: ours } = await session.base.tip();
  if (theirs && !(await isAncestor(root, theirs, ours))) {
    if (!pull && !branch.pushed) {
      const hint = `Merge those into ${base} here, or delete that branch there. Then run \`teamwork pr open --brief ${branch.briefs[0]}\`.`;
      throw refusal(
        "branch-moved",
        `${remote.name} has a branch ${base} already, with commits that are not here.`,
        hint,
      );
    }
    if (branch.pushed !== theirs) await session.commit(() => [{ type: "pull.pushed", base, commit: theirs }], ENGINE);
    return void (await takeIn(session, `${remote.name}/${base}`, theirs));
  }
  if (proved !== ours || branch.described === ours) return;
  if (await isAncestor(root, ours, upstream))
    throw refusal(
      "nothing-to-propose",
      `${base} has nothing that ${branch.from} lacks.`,
      `Run \`teamwork brief close ${branch.briefs[0]}\`.`,
    );
  if (theirs !== ours) {
    const advice = `Take each out of the commits of ${base}.`;
    await requireNoSecrets(session, await secretsInCommits(root, ours, [upstream, theirs ?? []].flat()), advice);
    await remote.push(ours, `refs/heads/${base}`);
  }
  if (branch.pushed !== ours) await session.commit(() => [{ type: "pull.pushed", base, commit: ours }], ENGINE);
  const briefs = briefsOn(session.turn(ENGINE));
  const closes = briefs.flatMap(({ issue }) => (issue ? `Closes #${issue}\n\n` : [])).join("");
  const body = `${closes}${await fitToPost(await describe(session))}\n${markOfBranch(session, branch)}\n`;
  const title = titleOf(await maskText(briefs[0]?.text ?? base));
  if (pull) await forge.tracker.describe(pull.number, body);
  const opened = pull ?? (await forge.openPull({ head: base, base: branch.from, title, body }));
  await session.commit(() => [{ type: "pull.described", base, commit: ours, ...opened }], ENGINE);
}

/** The brief's first sentence. One that is too long ends at its first colon, or else at a word. */
function titleOf(brief: string): string {
  const sentence = oneLine(brief.trim().split(/\n|(?<=[a-z]{3}[.?]) (?=[A-Z])/, 1)[0] ?? "").replace(/\.$/, "");
  if (sentence.length <= LONGEST_TITLE) return sentence;
  const cut = oneLine(sentence, LONGEST_TITLE);
  return /^(.{20,}?)[:;] /.exec(cut)?.[1] ?? cut.replace(/(?<=.{50}),? \S*…$/, "…");
}

async function takeFeedback(session: Session, { forge }: Host): Promise<number> {
  const { root } = session.team.project;
  const { name, pull, pushed } = branchOn(session.turn(ENGINE)) ?? {};
  if (!name || !pull || !pushed) return 0;
  const landings = followedPull(session.state.tracker, pull.number).owed.flatMap(
    ({ task }) => findTask(session.state, task).mergeCommit ?? [],
  );
  const onPull = await heldBy(root, pushed, landings);
  await answerThreads(session, forge, pull, ({ mergeCommit = "" }) => onPull.has(mergeCommit));
  const all = await forge.tracker.remarks(pull);
  const remarks = await admittedRemarks(session, forge, pull, all);
  // CI's word on a commit is news only until the team has a later one.
  const isLatest = pushed === (await session.base.tip()).commit && !taskWithKey(session.state, `ci:${pushed}`);
  const jobs = isLatest ? await unless([403, 404], forge.jobs(pushed, name, pull.number)) : undefined;
  const ci = jobs && (await readingOf(root, pushed, jobs));
  await session.commitIfAny((turn) => (branchOn(turn) ? decideFeedback(turn, pull, remarks, ci) : []), ENGINE);
  return remarksLeftAlone(all);
}
