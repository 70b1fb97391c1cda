import { cannotAnswer } from "../../failure.ts";
import { git, gitGuard, gitList, scratchIdentity, tryGit } from "./git.ts";
import { gitDirOf } from "./locate.ts";
import { looseBranch, looseRevision } from "./loose.ts";
import { type Cited, citationsIn, LEDGER_TRAILER } from "./trailers.ts";

export interface Revision {
  commit: string;
  tree: string;
}

export async function findRevision(cwd: string, name: string): Promise<Revision | undefined> {
  if (/[\n\0]/.test(name)) return undefined;
  const loose = looseRevision(cwd, name);
  if (loose) return loose;
  // The name goes in on standard input, where it cannot be taken for an option.
  const input = `${name}^{commit}\n${name}^{tree}\n`;
  const found = await git(cwd, ["cat-file", "--batch-check=%(objectname)"], { input });
  const [, commit, tree] = /^([\da-f]+)\n([\da-f]+)$/.exec(found) ?? [];
  return commit && tree ? { commit, tree } : undefined;
}

export function branchTip(cwd: string, branch: string): Promise<Revision | undefined> {
  return findRevision(cwd, `refs/heads/${branch}`);
}

export async function isBranchName(cwd: string, name: string): Promise<boolean> {
  return !/^(-|HEAD$|@$)/.test(name) && (await tryGit(cwd, ["check-ref-format", `refs/heads/${name}`])).ok;
}

export async function currentBranch(cwd: string, { outside = false } = {}): Promise<string | undefined> {
  // A sandboxed lane switches branches in a repository of its own.
  const own = !outside && (await gitGuard()?.isBoxed(cwd)) ? undefined : gitDirOf(cwd);
  return own === undefined ? askBranch(cwd, [], outside) : branchIn(own);
}

/** The branch of the checkout whose own directory this is, though its folder may be gone or moved. */
export async function branchIn(own: string): Promise<string | undefined> {
  const loose = looseBranch(own);
  return loose === undefined ? askBranch(own, ["--git-dir=."], true) : (loose ?? undefined);
}

async function askBranch(cwd: string, flags: readonly string[], outside: boolean): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd, [...flags, "symbolic-ref", "-q", "HEAD"], { outside });
  return ok ? stdout.trim().replace(/^refs\/heads\//, "") : undefined;
}

export async function isAncestor(cwd: string, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await tryGit(cwd, ["merge-base", "--is-ancestor", ancestor, commit])).ok;
}

/** A commit that no branch will hold, made to give git a tree with a chosen history. */
export function scratchCommit(
  cwd: string,
  tree: string,
  parents: readonly string[],
  message = "Working copy",
): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree];
  return git(cwd, args, { env: scratchIdentity() });
}

/**
 * The commit that a branch's own changes are measured from. That is the merge base, unless the branch was cut from
 * something that the base does not hold: another task's commit, or a base that has since been rewritten.
 */
export async function changeOrigin(cwd: string, base: string, tip: string, forks: readonly string[]): Promise<string> {
  const shared = await mergeBase(cwd, base, tip);
  for (const fork of forks.toReversed()) {
    if (fork === shared) return shared;
    if (await isAncestor(cwd, fork, tip)) return !shared || (await isAncestor(cwd, shared, fork)) ? fork : shared;
  }
  if (shared) return shared;
  throw cannotAnswer("unrelated-branch", "The branch shares no history with the base.", "Rebase it onto the base.");
}

/** Landings are found by their trailers, which survive a rebase where their commit ids do not. */
export async function landingsOn(
  cwd: string,
  base: string | { commit: string },
  { mentioning = `${LEDGER_TRAILER}: `, since }: { mentioning?: string; since?: string } = {},
): Promise<Cited[]> {
  const args = [
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H %B",
    "-F",
    `--grep=${mentioning}`,
    "--ignore-missing",
    typeof base === "string" ? `refs/heads/${base}` : base.commit,
    ...(since ? [`^${since}`] : []),
    "--",
  ];
  return (await gitList(cwd, args)).flatMap((entry) => citationsIn(entry.slice(0, entry.indexOf(" ")), entry));
}

/** Tells one project from another among the teams in a database. It is empty where the base has no commit. */
export async function rootCommitOf(cwd: string, base: string): Promise<string> {
  const { stdout } = await tryGit(cwd, ["rev-list", "--first-parent", "--max-parents=0", `refs/heads/${base}`, "--"]);
  return stdout.trim();
}

export async function mergeBase(cwd: string, one: string, other: string): Promise<string | undefined> {
  return (await tryGit(cwd, ["merge-base", one, other])).stdout.trim() || undefined;
}
