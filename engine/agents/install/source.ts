import { execFile } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { sha256 } from "../../digest.ts";
import { cannotAnswer, errorMessage } from "../../failure.ts";
import { git, gitFailure, gitList, tryGit } from "../../system/git/git.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { currentBranch, isAncestor } from "../../system/git/revisions.ts";
import { packageFile } from "../../system/package.ts";
import { maskRemoteOutput } from "../../system/secrets/mask.ts";
import { short } from "../../text.ts";
import { engineFolder } from "./place.ts";
import { type Receipt, readReceipt } from "./receipt.ts";

export type Source = Pick<Receipt, "source" | "mirror">;

export interface Upstream {
  remote?: string;
  branch?: string;
  /** Only find out whether there is anything to take. */
  checkOnly: boolean;
}

export interface Fetched {
  note?: string;
  /** The source lacks commits that a real refresh would take. */
  behind?: boolean;
}

/** The package that is running, or, where that is an installed copy, the one that it was installed from. */
export function ownSource(): Source {
  const running = packageFile();
  const skill = resolve(running, "../..");
  const { source = running, mirror } = (engineFolder(skill) === running && readReceipt(skill)) || {};
  return { source, mirror };
}

export function mirrorOf(mirror: NonNullable<Source["mirror"]>, env: NodeJS.ProcessEnv): Source {
  const cache = env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return { source: join(cache, "Teamwork", "Mirrors", short(sha256(`${mirror.repo} ${mirror.branch}`))), mirror };
}

/** The engine is not in git, so a checkout that has moved builds it again. */
async function build(source: string, changed: readonly string[]): Promise<void> {
  const has = (path: string): boolean => existsSync(join(source, path));
  const touched = (pattern: RegExp): boolean => changed.some((path) => pattern.test(path));
  if (!has("package-lock.json") || (has("dist/teamwork.cjs") && !touched(/^(engine\/|scripts\/|package)/))) return;
  const args = has("node_modules") && !touched(/^package-lock/) ? ["run", "build"] : ["ci"];
  await promisify(execFile)("npm", args, { cwd: source }).catch((error) => {
    const hint = `Run \`npm ci\` in ${source}, then \`teamwork refresh\`.`;
    throw cannotAnswer("build-failed", `The new version in ${source} did not build.`, hint).with({
      detail: errorMessage(error).slice(-2000),
    });
  });
}

async function reachRemote(cwd: string, args: readonly string[]): Promise<void> {
  const { ok, output } = await tryGit(cwd, args);
  if (!ok) throw gitFailure(cwd, args, await maskRemoteOutput(output));
}

async function cloneMirror(source: string, { repo, branch }: NonNullable<Source["mirror"]>): Promise<Fetched> {
  mkdirSync(dirname(source), { recursive: true });
  await reachRemote(dirname(source), [
    "clone",
    "--quiet",
    ...(branch ? [`--branch=${branch}`] : []),
    "--",
    repo,
    source,
  ]);
  await build(source, []);
  return { note: `Cloned the mirror into ${source}.` };
}

/** Brings a source that is a git checkout up to its remote, where that can lose nothing. */
export async function fetchSource({ source, mirror }: Source, upstream: Upstream): Promise<Fetched> {
  const asItIs = (why: string): Fetched => ({ note: `${source} ${why}, so it is used as it is.` });
  const isAsked = Boolean(mirror ?? upstream.remote ?? upstream.branch);
  if (!gitDirOf(source)) {
    if (mirror)
      return upstream.checkOnly ? { note: "The mirror is not cloned yet.", behind: true } : cloneMirror(source, mirror);
    return isAsked ? asItIs("is not a git checkout") : {};
  }
  if ((await gitList(source, ["status", "--porcelain", "-z"])).length > 0) return asItIs("has uncommitted changes");
  const { remote = "origin", branch = await currentBranch(source) } = upstream;
  if (branch === undefined) return asItIs("is on no branch");

  const fetching = ["fetch", "--quiet", "--no-tags", "--", remote, `refs/heads/${branch}`];
  if (isAsked) await reachRemote(source, fetching);
  else if (!(await tryGit(source, fetching)).ok) return asItIs(`could not fetch ${branch} from ${remote}`);
  if (await isAncestor(source, "FETCH_HEAD", "HEAD")) {
    if (!upstream.checkOnly) await build(source, []);
    return {};
  }
  // A mirror holds nobody's work, so it follows a rewritten branch too.
  if (!mirror && !(await isAncestor(source, "HEAD", "FETCH_HEAD")))
    return asItIs(`has commits that ${remote}/${branch} lacks`);
  if (upstream.checkOnly) return { note: `${source} is behind ${remote}/${branch}.`, behind: true };

  const changed = await gitList(source, ["diff", "--name-only", "-z", "HEAD", "FETCH_HEAD"]);
  const moving = mirror ? ["reset", "--hard"] : ["merge", "--ff-only", "--no-overwrite-ignore"];
  await git(source, [...moving, "--quiet", "FETCH_HEAD"]);
  await build(source, changed);
  return { note: `Brought ${source} up to ${remote}/${branch}.` };
}
