import { copyFileSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unlessMissing } from "../files/read.ts";
import { git, gitGuard, gitList, withGitVariables } from "./git.ts";
import { foldsCase, indexFileOf } from "./locate.ts";
import { findRevision, type Revision, scratchCommit } from "./revisions.ts";

/** Lets git add a file that lies outside the user's sparse checkout. */
export const NOT_SPARSE = ["-c", "core.sparseCheckout=false"];

export interface FileChange {
  path: string;
  kind: "added" | "changed" | "deleted";
  /** Lines; both are 0 for a binary file. */
  added: number;
  removed: number;
}

function linesIn(numstat: string): Pick<FileChange, "added" | "removed"> {
  const [added = 0, removed = 0] = numstat.split("\t", 2).map((amount) => Number(amount) || 0);
  return { added, removed };
}

/** A rename counts as a deletion and an addition, so that both of its paths are seen. */
export async function changesBetween(cwd: string, from: string, to: string): Promise<FileChange[]> {
  const entries = await gitList(cwd, ["diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", from, to]);
  const files = entries.length / 3;
  return entries.slice(files * 2).map((numbers, at) => {
    const letter = entries[at * 2]?.at(-1);
    return {
      path: entries[at * 2 + 1] ?? "",
      kind: letter === "A" ? "added" : letter === "D" ? "deleted" : "changed",
      ...linesIn(numbers),
    };
  });
}

export interface FileMove extends Omit<FileChange, "kind"> {
  was: string;
}

/** The deletions and additions that git takes for one file under a new name. */
export async function movesBetween(cwd: string, from: string, to: string): Promise<FileMove[]> {
  const entries = await gitList(cwd, ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--numstat", from, to]);
  return Array.from({ length: entries.length / 3 }, (_, at) => {
    const [numbers = "", was = "", path = ""] = entries.slice(at * 3, at * 3 + 3);
    return { path, was, ...linesIn(numbers) };
  });
}

/** One line of `git status`: its two letters, and its path. */
export interface StatusEntry {
  state: string;
  path: string;
}

export async function statusOf(checkout: string, flags: readonly string[] = []): Promise<StatusEntry[]> {
  const guard = gitGuard();
  const entries = await gitList(checkout, [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=normal",
    // To tell whether a nested repository is dirty, git runs in it under its own config, which can name programs.
    ...(guard && !(await guard.isBoxed(checkout)) ? ["--ignore-submodules=dirty"] : []),
    ...flags,
  ]);
  return entries.map((entry) => ({ state: entry.slice(0, 2), path: entry.slice(3) }));
}

/** The checkout as it stands, uncommitted changes included, as a commit. Its index is not touched. */
export async function workingRevision(checkout: string): Promise<Revision | undefined> {
  const [head, dirty] = await Promise.all([findRevision(checkout, "HEAD"), statusOf(checkout)]);
  if (!head || dirty.length === 0) return head;
  return revisionWith(checkout, ["."], head.commit);
}

/** What a commit would hold with these paths added: to what is staged, or with `onlyThese` to its parent. */
export async function revisionWith(
  checkout: string,
  paths: readonly string[],
  parent: string,
  onlyThese = false,
): Promise<Revision> {
  return withScratchIndex(async (env) => {
    if (onlyThese) await git(checkout, ["read-tree", parent], { env });
    else unlessMissing(() => copyFileSync(indexFileOf(checkout), env.GIT_INDEX_FILE ?? ""));
    await git(checkout, [...(onlyThese ? [...NOT_SPARSE, "add", "--force"] : ["add"]), "-A", "--", ...paths], { env });
    const tree = await git(checkout, ["write-tree"], { env });
    return { tree, commit: await scratchCommit(checkout, tree, [parent]) };
  });
}

/** Lends an environment in which git has a new index, so that no checkout's own is touched. */
export async function withScratchIndex<T>(use: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "TeamworkIndex")));
  try {
    return await use(withGitVariables({ GIT_INDEX_FILE: join(folder, "index") }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A line of an ignore file that matches this one path. */
export function ignorePattern(path: string): string {
  return `/${path.replace(/[*?[\\ ]/g, "\\$&")}`;
}

/** Where the disk folds case, git spells a folder as it already was, whatever is typed. */
export function pathspecsIn(checkout: string, paths: readonly string[]): string[] {
  const magic = foldsCase(checkout) ? "literal,icase" : "literal";
  return paths.map((path) => `:(${magic})${path}`);
}

/** Takes away the marks that hide a file's edits from git. One that is left out of a sparse checkout keeps its mark. */
export async function unhideEdits(checkout: string): Promise<void> {
  const marked = [...(await git(checkout, ["ls-files", "-z", "-v"])).matchAll(/(?<=^|\0)([a-zS]) ([^\0]+)/g)];
  const hidden = marked.flatMap(([, mark = "", path = ""]) =>
    /s/i.test(mark) && !existsSync(join(checkout, path)) ? [] : `${path}\0`,
  );
  for (const flag of hidden.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : [])
    await git(checkout, ["update-index", flag, "-z", "--stdin"], { input: hidden.join("") });
}
