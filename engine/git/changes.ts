import { copyFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unlessMissing } from "../files/read.ts";
import { removeFile, temporaryName } from "../files/write.ts";
import { gitDirOf } from "../project/locate.ts";
import { shunsNestedRepositories } from "./confined.ts";
import { git, gitList, withGitVariables } from "./git.ts";
import { findRevision, type Revision, scratchCommit } from "./revisions.ts";

export interface Change {
  path: string;
  kind: "added" | "changed" | "deleted";
  /** Lines; both are 0 for a binary file. */
  added: number;
  removed: number;
}

/** A rename counts as a deletion and an addition, so that both of its paths are seen. */
export async function changesBetween(cwd: string, from: string, to: string): Promise<Change[]> {
  const entries = await gitList(cwd, ["diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", from, to]);
  const files = entries.length / 3;
  return entries.slice(files * 2).map((numbers, at) => {
    const letter = entries[at * 2]?.at(-1);
    const [added = 0, removed = 0] = numbers.split("\t", 2).map((amount) => Number(amount) || 0);
    return {
      path: entries[at * 2 + 1] ?? "",
      kind: letter === "A" ? "added" : letter === "D" ? "deleted" : "changed",
      added,
      removed,
    };
  });
}

export function isTestFile(path: string): boolean {
  return /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata|fixtures)\/|(^|[/._-])(tests?|spec|conftest)[._-][^/]*$|(Tests?|Spec)\.\w+$/.test(
    path,
  );
}

/** One line of `git status`: its two letters, and its path. */
export interface Dirty {
  state: string;
  path: string;
}

export async function statusOf(checkout: string, flags: readonly string[] = []): Promise<Dirty[]> {
  const entries = await gitList(checkout, [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=normal",
    ...(shunsNestedRepositories() ? ["--ignore-submodules=dirty"] : []),
    ...flags,
  ]);
  return entries.map((entry) => ({ state: entry.slice(0, 2), path: entry.slice(3) }));
}

async function nestedRepositories(checkout: string): Promise<string[]> {
  const entries = await gitList(checkout, ["ls-files", "-z", "--stage"]);
  return entries.flatMap((entry) => (entry.startsWith("160000 ") ? entry.slice(entry.indexOf("\t") + 1) : []));
}

/** The checkout as it stands, uncommitted changes included, as a commit. Its index is not touched. */
export async function workingRevision(checkout: string): Promise<Revision | undefined> {
  const [head, dirty] = await Promise.all([findRevision(checkout, "HEAD"), statusOf(checkout)]);
  if (!head || dirty.length === 0) return head;
  const own = join(gitDirOf(checkout) ?? checkout, "index");
  // A sandboxed lane may not be able to write beside the real one.
  const index = temporaryName(join(tmpdir(), "TeamworkIndex"));
  try {
    unlessMissing(() => copyFileSync(own, index));
    const env = withGitVariables({ GIT_INDEX_FILE: index });
    const nested = shunsNestedRepositories() ? await nestedRepositories(checkout) : [];
    await git(checkout, ["add", "-A", "--", ".", ...nested.map((path) => `:(exclude,literal)${path}`)], { env });
    const tree = await git(checkout, ["write-tree"], { env });
    return { tree, commit: await scratchCommit(checkout, tree, [head.commit]) };
  } finally {
    removeFile(index);
  }
}

/** The files that a failed merge or cherry-pick left in conflict. */
export function conflictsIn(checkout: string): Promise<string[]> {
  return gitList(checkout, ["diff", "--cached", "-z", "--name-only", "--diff-filter=U"]);
}

/** A line of an ignore file that matches this one path. */
export function ignorePattern(path: string): string {
  return `/${path.replace(/[*?[\\ ]/g, "\\$&")}`;
}
