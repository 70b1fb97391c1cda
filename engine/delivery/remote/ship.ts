import { badInput, refusal } from "../../failure.ts";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { findRevision, isAncestor, type Revision } from "../../system/git/revisions.ts";
import type { Answer } from "../../team/checks/reuse.ts";
import { failedRuns } from "../../team/checks/run.ts";
import type { TeamEvent } from "../../team/events.ts";
import { decideAlerts, scanKey } from "../../team/remote/alerts.ts";
import { requireGates, requireShipper } from "../../team/remote/rules.ts";
import { SECRET } from "../../team/remote/state.ts";
import { requireRight } from "../../team/turn.ts";
import { count, lines, oneLine, short, shownWord } from "../../text.ts";
import { commitsFound } from "../bar/brief-start.ts";
import { withCleanCheckout } from "../checks/clean-checkout.ts";
import { checkLinks, newProblems } from "../checks/links.ts";
import { gateBase } from "../checks/red-base.ts";
import { runFailure } from "../checks/runner.ts";
import { retirePushedBranches } from "./pulls.ts";
import { Remote } from "./remote.ts";
import { requireNoSecrets, secretsInCommits, secretsInTree } from "./secret-scan.ts";

interface Shipment {
  remote: string;
  base: string;
  commit: string;
  /** How many commits the remote lacked. */
  commits: number;
  pushed: boolean;
  tag?: string;
  runs: Answer[];
  links: number;
}

const MOST_SHOWN = 20;

/** The base's commit at each of the remote's push addresses, or undefined where it has no such branch. */
type RemoteTips = readonly (string | undefined)[];

/** Pushes the base's tip, once everything has passed on it. The commit is pinned first, so later landings stay behind. */
export async function ship(session: Session, { dryRun, tag }: { dryRun?: boolean; tag?: string }): Promise<Shipment> {
  const { root } = session.team.project;
  const { base } = session;
  const ref = `refs/heads/${base.name}`;
  if (tag === undefined) requireShipper(session.turn());
  else requireRight(session.turn(), "direct", "tag a release");
  const remote = await Remote.open(session);
  requireGates(session.turn());
  await session.settle();
  const tip = await base.tip();
  const { commit } = tip;

  session.progress(`Reading ${remote.name}`);
  const held = await remote.read(ref);
  const behind = held.some((each) => each !== commit);
  if (behind) requireShipper(session.turn());
  await requireFastForward(session, remote, held, commit);
  if (tag !== undefined) await requireFreeTag(session, remote, tag, commit);

  const fingerprint = await fingerprintOf(root, commit);
  await scanForPush(session, tip, fingerprint, held);
  const links = await requireLinks(session, tip, held);
  const runs = await gateBase(session, tip, { repair: false });
  if (failedRuns(runs).length > 0) {
    const hint = "Run `teamwork verify`, which files a P0 task to repair it.";
    throw runFailure(
      "gate-failed",
      `Nothing was pushed: ${base.name} fails its gates at ${short(commit)}.`,
      hint,
      runs,
    );
  }

  const [from] = held;
  const commits = Number(await git(root, ["rev-list", "--count", commit, ...(from ? [`^${from}`] : []), "--"]));
  const pushed = behind && !dryRun;
  const shipment = { remote: remote.name, base: base.name, commit, commits, pushed, tag, runs, links };
  if (dryRun) return shipment;
  const hint = `Clear what git reports, then run it again. If ${base.name} is protected there, run \`teamwork remote check\`: work then lands through the host.`;
  if (behind) await remote.push(commit, ref, { hint });
  await session.commit(({ state }): TeamEvent[] =>
    !behind && state.shipping.shipped?.commit === commit
      ? []
      : [{ type: "base.shipped", remote: remote.name, commit, fingerprint, from, runs: runs.map(({ run }) => run) }],
  );
  await retirePushedBranches(session, remote, commit);
  if (tag !== undefined) await pushTag(session, remote, tag, commit);
  return shipment;
}

async function requireFastForward(session: Session, { name }: Remote, held: RemoteTips, commit: string): Promise<void> {
  const { base } = session;
  for (const theirs of held) {
    if (theirs === undefined || (await isAncestor(session.team.project.root, theirs, commit))) continue;
    const message = `${name} has commits on ${base.name} that are not here, and ship never forces.`;
    throw refusal(
      "remote-ahead",
      message,
      `With ${base.name} checked out, run \`git pull --no-rebase ${name} ${shownWord(base.name)}\`, then ship again.`,
    );
  }
}

async function scanForPush(session: Session, tip: Revision, fingerprint: string, held: RemoteTips): Promise<void> {
  const { root } = session.team.project;
  session.progress("Scanning for secrets");
  const found = await secretsInTree(root, tip.tree);
  // One that was there before the team, and that the remote has already, is not this push's to answer for.
  const shared =
    found.length > 0 && held.every(Boolean)
      ? await Promise.all(
          [held[0], (await commitsFound(session))[0]].map((commit) => (commit ? secretsInTree(root, commit) : [])),
        )
      : [[]];
  const inTree = found.filter(
    ({ id }) => session.state.alerts.open[id] || !shared.every((alerts) => alerts.some((each) => each.id === id)),
  );
  await session.commit((turn) => decideAlerts(turn, SECRET, inTree, scanKey(turn, SECRET, fingerprint)));
  const inCommits = await Promise.all(
    [...new Set(held)].map((theirs) => secretsInCommits(root, tip.commit, theirs ? [theirs] : [])),
  );
  await requireNoSecrets(session, [...inTree, ...inCommits.flat()]);
}

async function requireLinks(session: Session, tip: Revision, held: RemoteTips): Promise<number> {
  const { links, problems: all } = await withCleanCheckout(session, tip, async (checkout) => {
    // A link to what an earlier run left here would be broken for everyone else.
    await checkout.requirePrepared();
    return checkLinks(checkout.path);
  });
  const earlier = [...(await commitsFound(session)), ...held.flatMap((commit) => commit ?? [])];
  const problems = await newProblems(session.team.project.root, all, earlier);
  if (problems.length === 0) return links;
  const detail = lines(
    problems.slice(0, MOST_SHOWN).map(({ file, line, message }) => `${oneLine(file, 200)}:${line}: ${message}`),
  );
  const message = `Nothing was pushed: ${session.base.name} has ${count(problems.length, "broken link")} at ${short(tip.commit)}.`;
  throw refusal("links-broken", message, "Land a fix; `teamwork links` checks a checkout.").with({
    detail,
    data: { problems },
  });
}

/** A tag is never moved, here or there. */
async function requireFreeTag(session: Session, remote: Remote, tag: string, commit: string): Promise<void> {
  const { root } = session.team.project;
  const ref = `refs/tags/${tag}`;
  if (tag.startsWith("-") || !(await tryGit(root, ["check-ref-format", ref])).ok)
    throw badInput(`"${oneLine(tag, 80)}" cannot name a tag.`, "Give one such as --tag v1.2.0.");
  const [own, theirs] = await Promise.all([findRevision(root, ref), remote.read(ref)]);
  const object = own && (await git(root, ["rev-parse", ref]));
  if ((own?.commit ?? commit) === commit && theirs.every((each) => each === undefined || each === object)) return;
  throw refusal("tag-taken", `The tag ${tag} is already in use, and a tag is never moved.`, "Pick the next version.");
}

async function pushTag(session: Session, remote: Remote, tag: string, commit: string): Promise<void> {
  const { root } = session.team.project;
  const ref = `refs/tags/${tag}`;
  if (!(await findRevision(root, ref))) await git(root, ["tag", "--annotate", `--message=${tag}`, "--", tag, commit]);
  await remote.push(await git(root, ["rev-parse", ref]), ref);
  await session.commit(() => [{ type: "tag.shipped", remote: remote.name, ref, commit }]);
}
