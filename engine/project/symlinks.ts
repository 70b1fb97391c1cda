import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { gitList } from "../system/git/git.ts";
import { DEPENDENCY_FOLDERS } from "../team/gates/installed.ts";
import { teamsFolder } from "./paths.ts";
import type { Team } from "./team.ts";

interface Symlinks {
  /** From the top of the project. */
  paths: string[];
  /** The globs that stand for nothing. */
  unmatched: string[];
}

/** Git has each tracked file, and a link in its place would bring back one that a task has deleted. */
async function untrackedMatches({ project }: Team, globs: string[], excepted: string[]): Promise<string[][]> {
  const { default: glob } = await import("fast-glob");
  const own = relative(project.root, teamsFolder(project)).split("/")[0];
  const ignore = [...[".git", ...DEPENDENCY_FOLDERS].map((name) => `**/${name}/**`), `${own}/**`, ...excepted];
  const options = { cwd: project.root, ignore, dot: true, onlyFiles: false, followSymbolicLinks: false };
  const [tracked, ...found] = await Promise.all([
    gitList(project.root, ["ls-files", "-z"]),
    ...globs.map((each) => glob(each, { ...options, suppressErrors: true })),
  ]);
  const listing = `\0${tracked.join("\0")}\0`;
  // Braces can spell what the settings refuse.
  const isInProject = (path: string): boolean => !/^\/|(^|\/)\.\.(\/|$)/.test(path);
  const isTracked = (path: string): boolean => listing.includes(`\0${path}\0`) || listing.includes(`\0${path}/`);
  return found.map((paths) => paths.filter((path) => isInProject(path) && !isTracked(path)).sort());
}

/** What `Worktree.Symlinks` stands for now. An entry that names a file is no glob, as with `app/[id]/.env`. */
export async function symlinksOf(team: Team): Promise<Symlinks> {
  const entries = team.settings.Worktree.Symlinks.map((each) => each.replace(/^(!?)\.\/|\/+$/g, "$1"));
  const isPlain = (entry: string): boolean => !/^!|[*?[{(]/.test(entry) || existsSync(join(team.project.root, entry));
  const patterns = entries.filter((entry) => !isPlain(entry));
  const globs = patterns.filter((entry) => !entry.startsWith("!"));
  const excepted = patterns.flatMap((entry) => (entry.startsWith("!") ? entry.slice(1) : []));
  const matches = globs.length > 0 ? await untrackedMatches(team, globs, excepted) : [];
  return {
    paths: [...new Set([...entries.filter(isPlain), ...matches.flat()])],
    unmatched: globs.filter((_, at) => matches[at]?.length === 0),
  };
}
