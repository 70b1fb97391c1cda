import { join } from "node:path";
import { refusal } from "../../failure.ts";
import { readInside } from "../../system/files/inside.ts";
import { gitList, tryGit } from "../../system/git/git.ts";
import { entriesChanged } from "../../system/git/trees.ts";
import { shownWord, some } from "../../text.ts";

/** What `git add` takes in along with the work, and is not meant to land. */

/** How a program or an object file begins: ELF, Mach-O, a Java class, an archive. */
const COMPILED = /^(7f454c46|c[ef]faedfe|cafebabe|213c6172)$/;
const MADE_BY_TOOLS = /^(.*\/)?(node_modules|__pycache__)\//;

/** `known` are the paths that would not be committed in any case. */
export async function requireNoBuildOutput(worktree: string, known: readonly string[]): Promise<void> {
  const untracked = await gitList(worktree, ["ls-files", "-z", "--others", "--exclude-standard"]);
  const isCompiled = (path: string): boolean =>
    COMPILED.test(readInside(worktree, join(worktree, path), 4)?.toString("hex") ?? "");
  const built = untracked
    .filter((path) => !known.some((each) => path === each || (each.endsWith("/") && path.startsWith(each))))
    .flatMap((path) => MADE_BY_TOOLS.exec(path)?.[0] ?? (isCompiled(path) ? path : []));
  if (built.length === 0) return;
  throw refusal(
    "build-output",
    `Git does not ignore ${some([...new Set(built)])}, which a tool has made.`,
    "Delete those or name them in .gitignore, then run this again. One that is meant to land needs `git add` first.",
  );
}

/** Git records only the commit of a repository within the worktree. Its files would go with the worktree. */
export async function requireNoNestedRepository(worktree: string, from: string, commit: string): Promise<void> {
  const links = (await entriesChanged(worktree, from, commit)).filter(
    ({ before, after }) => after?.mode === "160000" && before?.mode !== "160000",
  );
  if (links.length === 0) return;
  const listed = await tryGit(worktree, [
    "config",
    "-z",
    "--blob",
    `${commit}:.gitmodules`,
    "--get-regexp",
    "\\.path$",
  ]);
  const nested = links.find(({ path }) => !listed.stdout.includes(`\n${path}\0`));
  if (!nested) return;
  const named = shownWord(nested.path);
  throw refusal(
    "nested-repository",
    `${named} is a git repository of its own, so none of its files would land.`,
    `To land them, run \`git rm --cached -- ${named}\`, delete its .git, and run this again. For a submodule, use \`git submodule add\`.`,
  );
}
