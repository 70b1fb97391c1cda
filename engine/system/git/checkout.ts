import { existsSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { refusal } from "../../failure.ts";
import { some } from "../../text.ts";
import { removeFile } from "../files/write.ts";
import { filterFailure } from "./filters.ts";
import { git, gitFailure, gitList, tryGit } from "./git.ts";
import { foldsCase, gitDirOf, hasIndex, indexFileOf, type Project } from "./locate.ts";

/** A checkout of the engine's holds every file of its commit, as git's filters give them, or it is not used. */

const SPARSE_PATTERNS = join("info", "sparse-checkout");

/** Runs a command that writes a checkout's files, and fails unless it wrote them all. */
export async function checkOut(checkout: string, args: readonly string[]): Promise<void> {
  const { ok, output } = await tryGit(checkout, args);
  if (!ok || filterFailure(output)) throw gitFailure(checkout, args, output);
  if (foldsCase(checkout)) await requireNoTwins(checkout);
  if (existsSync(join(checkout, ".gitattributes"))) await settle(checkout);
}

/**
 * A file that was committed against its attributes, as with other line endings, counts as changed for as long as it is as
 * new as the index. It would then be committed with the work, or stop a merge.
 */
async function settle(checkout: string): Promise<void> {
  if ((await tryGit(checkout, ["diff-files", "--quiet", "--ignore-submodules"])).ok) return;
  await sleep(1020 - (Date.now() % 1000));
  utimesSync(indexFileOf(checkout), new Date(), new Date());
}

/** One of them would have the other's content, and be committed so. */
async function requireNoTwins(checkout: string): Promise<void> {
  const first = new Map<string, { path: string; content: string }>();
  const twins = (await gitList(checkout, ["ls-files", "-z", "--stage"])).flatMap((entry) => {
    const [content, path] = [entry.slice(0, entry.indexOf("\t")), entry.slice(entry.indexOf("\t") + 1)];
    const folded = path.normalize().toLowerCase();
    const twin = first.get(folded) ?? { path, content };
    first.set(folded, twin);
    return twin.content === content ? [] : [twin.path, path];
  });
  if (twins.length === 0) return;
  throw refusal(
    "case-collision",
    `This disk cannot hold both of ${some(twins)}, whose names differ only in case.`,
    "Rename one with `git mv` and commit that, or set Worktree.Root in Settings.json to a folder on a case-sensitive volume.",
  );
}

/** The first file is missing from one that was cut off, and the second leaves files out. */
export function isWhole(own: string): boolean {
  return hasIndex(own) && !existsSync(join(own, SPARSE_PATTERNS));
}

/** Git-crypt looks for its keys in each checkout's own directory. */
export function cryptKeysOf({ root, gitDir }: Project): string | undefined {
  return [gitDirOf(root) ?? gitDir, gitDir].map((each) => join(each, "git-crypt")).find((each) => existsSync(each));
}

/** Fills a worktree that was added with no files. Git has given it the sparseness of the checkout that added it. */
export async function fillWorktree(project: Project, path: string): Promise<void> {
  const own = gitDirOf(path) ?? path;
  removeFile(join(own, SPARSE_PATTERNS));
  const settings = join(own, "config.worktree");
  for (const key of existsSync(settings) ? ["core.sparseCheckout", "index.sparse"] : [])
    await git(project.root, ["config", "--file", settings, key, "false"]);
  const keys = cryptKeysOf(project);
  if (keys) symlinkSync(keys, join(own, "git-crypt"));
  await checkOut(path, ["reset", "--hard", "--quiet", "--no-recurse-submodules"]);
}

/** A checkout that is reused may have had no filtered file to write. This writes one again, so that a lost program shows. */
export async function requireFiltersWork(checkout: string): Promise<void> {
  const [filtered] = await gitList(checkout, ["ls-files", "-z", "--", ".", ":(exclude,attr:!filter)"]);
  if (filtered === undefined) return;
  removeFile(join(checkout, filtered));
  await checkOut(checkout, ["checkout-index", "--index", "--", filtered]).catch((error) => {
    removeFile(indexFileOf(checkout));
    throw error;
  });
}
