import { withScratchIndex } from "./changes.ts";
import { git, gitList, tryGit } from "./git.ts";
import { findRevision, isAncestor, mergeBase } from "./revisions.ts";

const MOST_PATHS = 200;
const MOST_CANDIDATES = 50;

/** Of these commits, those that `tip` descends from. */
export async function heldBy(cwd: string, tip: string, commits: readonly string[]): Promise<Set<string>> {
  if (commits.length === 0) return new Set();
  const listed = await git(cwd, ["cat-file", "--batch-check=%(objectname)"], { input: `${commits.join("\n")}\n` });
  const present = listed.split("\n").filter((line) => !line.includes(" "));
  const input = `${[...present, `^${tip}`].join("\n")}\n`;
  const lacking = new Set((await git(cwd, ["rev-list", "--stdin"], { input })).split("\n"));
  return new Set(present.filter((commit) => !lacking.has(commit)));
}

/**
 * The first commit of `target` that has all that `head` changed since the two parted, however it came there: by a
 * merge, a squash or a rebase. It has that if the change could be taken out of it again.
 */
export async function commitThatMerged(cwd: string, head: string, target: string): Promise<string | undefined> {
  if (!(await findRevision(cwd, head))) return undefined;
  if (await isAncestor(cwd, head, target)) return head;
  const fork = await mergeBase(cwd, head, target);
  if (fork === undefined || fork === target) return undefined;
  const paths = await gitList(cwd, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", fork, head]);
  if (paths.length === 0) return undefined;
  const touching = ["--literal-pathspecs", "rev-list", "--first-parent", "--reverse", `${fork}..${target}`, "--"];
  const candidates = (await git(cwd, [...touching, ...paths.slice(0, MOST_PATHS)])).split("\n").filter(Boolean);
  if (candidates.length === 0) return undefined;
  const { bytes: input } = await tryGit(cwd, ["diff-tree", "-p", "-U1", "--binary", "--no-renames", fork, head], {
    binary: true,
  });
  return withScratchIndex(async (env) => {
    for (const commit of new Set([...candidates.slice(0, MOST_CANDIDATES), target])) {
      await git(cwd, ["read-tree", commit], { env });
      const undoing = ["apply", "--cached", "--reverse", "--check", "--whitespace=nowarn"];
      if ((await tryGit(cwd, undoing, { env, input })).ok) return commit;
    }
    return undefined;
  });
}
