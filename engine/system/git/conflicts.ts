import { gitList, tryGit } from "./git.ts";

/** The files that a failed merge or cherry-pick left in conflict. */
export function conflictsIn(checkout: string): Promise<string[]> {
  return gitList(checkout, ["diff", "--cached", "-z", "--name-only", "--diff-filter=U"]);
}

/** More paths than this are not named to git, which then searches them all. */
const MOST_NAMED = 500;

async function search(checkout: string, words: readonly string[], paths: readonly string[]): Promise<string> {
  if (paths.length === 0) return "";
  const named = paths.length > MOST_NAMED ? [] : paths;
  return (await tryGit(checkout, ["--literal-pathspecs", "grep", "-zE", "--no-color", ...words, "--", ...named]))
    .stdout;
}

async function attributeOf(checkout: string, name: string, paths: readonly string[]): Promise<string[]> {
  const fields = await gitList(checkout, ["check-attr", "-z", "--stdin", name], { input: paths.join("\0") });
  return paths.map((_, at) => fields[at * 3 + 2] ?? "");
}

/**
 * The files that have gained a conflict's markers since a commit, each by its `conflict-marker-size`. `git diff --check`
 * would pass over any that is filtered, or is not shown as text.
 */
export async function markedSince(checkout: string, commit: string, paths: readonly string[] = []): Promise<string[]> {
  const changed = await gitList(checkout, [
    "--literal-pathspecs",
    "diff-index",
    "-z",
    "--name-only",
    commit,
    "--",
    ...paths,
  ]);
  const found = (await search(checkout, ["-la", "-e", "^(<{7,}|>{7,}) "], changed)).split("\0");
  const suspects = [...new Set(found)].filter((path) => changed.includes(path));
  const sizes = suspects.length > 0 ? await attributeOf(checkout, "conflict-marker-size", suspects) : [];
  const marked: string[] = [];
  for (const [at, path] of suspects.entries()) {
    const size = Number(sizes[at]) || 7;
    const countIn = async (...where: string[]): Promise<number> =>
      Number((await search(checkout, ["-cha", "-e", `^(<{${size}}|>{${size}}) `, ...where], [path])).split("\n")[0]);
    if ((await countIn()) > (await countIn(commit))) marked.push(path);
  }
  return marked;
}

/** The conflicts that git could not mark: over a deleted file, a binary or filtered one, or a link. Nothing shows that anyone has chosen. */
export async function unmarkedConflictsIn(checkout: string): Promise<string[]> {
  const entries = await gitList(checkout, ["ls-files", "-z", "--unmerged"]);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const paths = [...new Set(entries.map(pathOf))];
  if (paths.length === 0) return [];
  const sides = entries.filter((entry) => /^100\d+ \w+ [23]\t/.test(entry)).map(pathOf);
  const [texts, merges, filters] = await Promise.all([
    search(checkout, ["-lI", "-e", "^"], paths),
    attributeOf(checkout, "merge", paths),
    attributeOf(checkout, "filter", paths),
  ]);
  const isMerged = (path: string, at: number): boolean =>
    texts.split("\0").includes(path) &&
    /^(unspecified|set|text)$/.test(merges[at] ?? "") &&
    filters[at] === "unspecified";
  return paths.filter((path, at) => !isMerged(path, at) || sides.indexOf(path) === sides.lastIndexOf(path));
}
