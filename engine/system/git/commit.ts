import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Failure, refusal } from "../../failure.ts";
import { listNames } from "../files/read.ts";
import { packageFile } from "../package.ts";
import { NOT_SPARSE, revisionWith } from "./changes.ts";
import { type GitResult, git, gitGuard, tryGit } from "./git.ts";
import type { Project } from "./locate.ts";

/** Git would otherwise make up an identity from the user and host names. */
const NO_GUESSING = ["-c", "user.useConfigOnly=true"];

export async function missingIdentity(cwd: string): Promise<Failure | undefined> {
  const known = await Promise.all(
    ["AUTHOR", "COMMITTER"].map((who) => tryGit(cwd, [...NO_GUESSING, "var", `GIT_${who}_IDENT`])),
  );
  if (known.every(({ ok }) => ok)) return undefined;
  const hint = 'Run `git config --global user.name "<name>"` and `git config --global user.email "<address>"`.';
  return refusal("no-identity", "git has no identity to commit with.", hint);
}

/** The hooks that the user's own commits run. A relative `core.hooksPath` is often untracked, so it is the main checkout's. */
export async function hooksFolder(project: Project): Promise<string> {
  const { stdout } = await tryGit(project.root, [
    "config",
    "--show-scope",
    "--type=path",
    "--get-all",
    "core.hooksPath",
  ]);
  // The last line is the engine's own override, which switches hooks off.
  const configured = stdout
    .trimEnd()
    .split("\n")
    .at(-2)
    ?.replace(/^\w+\t/, "");
  const folder = configured === undefined ? join(project.gitDir, "hooks") : resolve(project.root, configured);
  return configured !== "" && existsSync(folder) ? folder : "/dev/null";
}

function commitHooksIn(folder: string): string[] {
  return listNames(folder).filter((name) => /^((pre|post)-commit|(prepare-)?commit-msg)$/.test(name));
}

export function usesCommitlint({ root }: Project): boolean {
  return listNames(root).some((name) => /^(commitlint\.config\.|\.commitlintrc)/.test(name));
}

async function commitHooksFolder(project: Project): Promise<string> {
  const own = await hooksFolder(project);
  return commitHooksIn(own).length === 0 && usesCommitlint(project) ? packageFile("templates", "git-hooks") : own;
}

export async function hasCommitHooks(project: Project, only = /./): Promise<boolean> {
  return commitHooksIn(await commitHooksFolder(project)).some((name) => only.test(name));
}

/** For a detached checkout, whose hooks may refuse a commit that is on no branch. It is left detached, at whatever was committed. */
export async function onPassingBranch<T>(checkout: string, branch: string, commit: () => Promise<T>): Promise<T> {
  const ref = `refs/heads/${branch}`;
  await git(checkout, ["update-ref", ref, "HEAD"]);
  await git(checkout, ["symbolic-ref", "HEAD", ref]);
  try {
    return await commit();
  } finally {
    await git(checkout, ["update-ref", "--no-deref", "HEAD", ref]);
    await git(checkout, ["update-ref", "-d", ref]);
  }
}

export interface CommitOptions {
  paths?: readonly string[];
  env?: NodeJS.ProcessEnv;
  empty?: boolean;
  signOff?: boolean;
  /** It is made only for the hooks to see, so nobody is asked to sign it. */
  isTrial?: boolean;
}

function commitArgs({ paths, empty, signOff, isTrial }: CommitOptions): string[] {
  return [
    ...NO_GUESSING,
    ...(paths ? NOT_SPARSE : []),
    // Moving the base sees to housekeeping.
    ...["-c", "maintenance.auto=false", "commit", "--quiet", "--cleanup=whitespace", "--file=-"],
    ...(signOff ? ["--signoff"] : []),
    ...(isTrial ? ["--no-gpg-sign"] : []),
    ...(empty ? ["--allow-empty"] : []),
    ...(paths ? ["--only", "--", ...paths] : []),
  ];
}

/** Hooks run the project's code, so where that is boxed they see a trial commit. The real one, which may be signed, is made as they left that. */
async function commitGuarded(
  project: Project,
  checkout: string,
  message: string,
  options: CommitOptions,
): Promise<GitResult> {
  const { paths, env } = options;
  const [guard, hooks] = [gitGuard(), await commitHooksFolder(project)];
  if (!guard?.tryHooks || (await guard.isBoxed(checkout)))
    return tryGit(checkout, commitArgs(options), { input: message, env, hooks });
  if (!(await hasCommitHooks(project))) return tryGit(checkout, commitArgs(options), { input: message, env });
  const tree = paths ? (await revisionWith(checkout, paths, "HEAD", true)).tree : await git(checkout, ["write-tree"]);
  const tried = await guard.tryHooks(checkout, tree, commitArgs({ ...options, paths: undefined }), {
    input: message,
    hooks,
  });
  if (tried.commit === undefined) return { ...tried, ok: false };
  const input = await git(checkout, ["log", "-1", "--no-show-signature", "--format=%B", tried.commit]);
  if (!paths) await git(checkout, ["read-tree", "--reset", tried.commit]);
  return tryGit(checkout, commitArgs({ ...options, signOff: false }), { input, env });
}

/** Commits with the user's identity and hooks. With `paths`, only those are committed, whatever else is staged. */
export async function commitWithHooks(
  project: Project,
  checkout: string,
  message: string,
  options: CommitOptions = {},
): Promise<GitResult> {
  const result = await commitGuarded(project, checkout, message, options);
  const objection = result.ok ? undefined : await missingIdentity(checkout);
  if (objection) throw objection;
  return result;
}
