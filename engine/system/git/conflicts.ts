import { gitList, tryGit } from "./git.ts";

/** The files that a failed merge or cherry-pick left in conflict. */
export function conflictsIn(checkout: string): Promise<string[]> {
  return gitList(checkout, ["diff", "--cached", "-z", "--name-only", "--diff-filter=U"]);
}

async function filesMatching(checkout: string, search: readonly string[], paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const { stdout } = await tryGit(checkout, ["--literal-pathspecs", "grep", "-lzIE", ...search, "--", ...paths]);
  return [...new Set(stdout.split("\0").filter(Boolean))];
}

const ONLY_MARKERS = "core.whitespace=-blank-at-eol,-blank-at-eof,-space-before-tab";

/** The files that have gained a conflict's markers since a commit. Git goes by each file's `conflict-marker-size`. */
export async function markedSince(checkout: string, commit: string, paths: readonly string[] = []): Promise<string[]> {
  const check = ["-c", ONLY_MARKERS, "--literal-pathspecs", "diff-index", "--check", commit, "--", ...paths];
  const found = (await tryGit(checkout, check)).stdout.matchAll(/^(.*):\d+: leftover conflict marker$/gm);
  // Git also reports a line of seven equals signs, which may underline a heading.
  return filesMatching(checkout, ["^(<{7,}|>{7,})( |$)"], [...new Set([...found].map(([, path = ""]) => path))]);
}

/** The conflicts that git could not mark: over a deleted file, a binary one or a link. Nothing shows that anyone has chosen. */
export async function unmarkedConflictsIn(checkout: string): Promise<string[]> {
  const entries = await gitList(checkout, ["ls-files", "-z", "--unmerged"]);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const paths = [...new Set(entries.map(pathOf))];
  if (paths.length === 0) return [];
  const sides = entries.filter((entry) => /^100\d+ \w+ [23]\t/.test(entry)).map(pathOf);
  const [texts, attributes] = await Promise.all([
    filesMatching(checkout, ["^"], paths),
    gitList(checkout, ["check-attr", "-z", "merge", "--", ...paths]),
  ]);
  const isMerged = (at: number): boolean => !["unset", "binary"].includes(attributes[at * 3 + 2] ?? "");
  return paths.filter(
    (path, at) => !(texts.includes(path) && isMerged(at) && sides.indexOf(path) !== sides.lastIndexOf(path)),
  );
}
