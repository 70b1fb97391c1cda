import { cannotAnswer, type Failure } from "../../failure.ts";
import type { BaseBranch } from "../../project/base-branch.ts";
import { Session } from "../../project/session.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { hooksFolder } from "../../system/git/commit.ts";
import { type GitResult, git, tryGit } from "../../system/git/git.ts";
import { maskRemoteOutput } from "../../system/secrets/mask.ts";
import { baseNames } from "../../team/briefs/scope.ts";
import { ENGINE } from "../../team/turn.ts";
import { branchOf } from "../branches/names.ts";

/** The commits that the remote holds. */
export interface Tips {
  /** By name: the team's base, and the branches of its briefs. */
  bases: Map<string, string>;
  /** By task. */
  tasks: Map<string, string>;
}

/** A transfer over HTTP that has stalled is given up. Over SSH, the user's own settings say when. */
export const UNLESS_STALLED = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=30"];

/** Makes a fetch bring only the refs that it names, and leave FETCH_HEAD alone. */
export const PLAIN_FETCH = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];

/** The team's first machine may work without a remote. A clone that joined may not, or its base would diverge. */
export async function hasRemote({ project, settings, machine }: SharedTeam): Promise<boolean> {
  const { Name } = settings.Remote;
  const { ok } = await tryGit(project.root, ["remote", "get-url", "--", Name]);
  if (ok || !machine.joined) return ok;
  const message = `Code travels through the git remote ${Name}, and this clone has none.`;
  throw cannotAnswer("no-remote", message, `Run \`git remote add ${Name} <address>\`.`);
}

/** Fetches the bases and the team's branches into their remote-tracking refs. No local branch moves. */
export async function fetchTips(team: SharedTeam, also?: BaseBranch): Promise<Tips> {
  const bases = [...new Set([...baseNames(team), ...(also ? [also.name] : [])])];
  const { Remote } = team.settings;
  const tracking = `refs/remotes/${Remote.Name}/`;
  const prefix = branchOf(team, "");
  // As a pattern, a base that the remote lacks is no error.
  const refspecs = [...bases, prefix].map((start) => `+refs/heads/${start}*:${tracking}${start}*`);
  const flags = [...PLAIN_FETCH, "--prune", "--no-prune-tags"];
  const fetch = () => tryGit(team.project.root, [...UNLESS_STALLED, "fetch", ...flags, "--", Remote.Name, ...refspecs]);
  // A fetch fails where a push from this clone moves the same tracking ref at that moment.
  const fetched = await fetch().then((first) => (first.ok ? first : fetch()));
  if (!fetched.ok) throw await remoteAway(team, fetched);
  const format = "--format=%(objectname) %(refname)";
  const listing = await git(team.project.root, [
    "for-each-ref",
    format,
    ...[...bases, prefix].map((name) => tracking + name),
  ]);
  const tips: Tips = { bases: new Map(), tasks: new Map() };
  for (const [commit = "", ref = ""] of listing.split("\n").map((line) => line.split(" "))) {
    if (bases.includes(ref.slice(tracking.length))) tips.bases.set(ref.slice(tracking.length), commit);
    else if (ref.startsWith(tracking + prefix)) tips.tasks.set(ref.slice((tracking + prefix).length), commit);
  }
  return tips;
}

/**
 * Sets a branch on the remote, through the user's pre-push hook; an empty commit deletes it. It must still be at
 * `from`, where an empty one means that it must not exist.
 */
export async function push(team: SharedTeam, branch: string, commit: string, from: string): Promise<GitResult> {
  const ref = `refs/heads/${branch}`;
  const force = `--force-with-lease=${ref}:${from}`;
  const args = ["push", "--quiet", "--no-follow-tags", force, "--", team.settings.Remote.Name, `${commit}:${ref}`];
  return tryGit(team.project.root, [...UNLESS_STALLED, ...args], { hooks: await hooksFolder(team.project) });
}

/** What a push sends cannot be taken back, so it is scanned first, as `ship` does. */
export async function requireFitToPush(team: SharedTeam, commit: string): Promise<void> {
  const { root } = team.project;
  const { requireNoSecrets, secretsInCommits } = await import("../remote/secret-scan.ts");
  const tracking = [...baseNames(team), branchOf(team, "")].map(
    (name) => `refs/remotes/${team.settings.Remote.Name}/${name}`,
  );
  const known = await git(root, ["for-each-ref", "--format=%(objectname)", ...tracking]);
  await requireNoSecrets(
    new Session(team, { cwd: root, env: {} }, { actor: ENGINE }),
    await secretsInCommits(root, commit, known.split("\n").filter(Boolean)),
  );
}

async function remoteAway({ settings }: SharedTeam, { output }: GitResult): Promise<Failure> {
  const { Name } = settings.Remote;
  const hint = `Make \`git fetch ${Name}\` and \`git push ${Name}\` work without a prompt, then run this again.`;
  return cannotAnswer("remote-away", `git could not fetch from ${Name}.`, hint).with({
    detail: await maskRemoteOutput(output),
  });
}
