import { join } from "node:path";
import { refusal } from "../failure.ts";
import { readText } from "../system/files/read.ts";
import { commitWithHooks, missingIdentity } from "../system/git/commit.ts";
import { git, gitList } from "../system/git/git.ts";
import type { Project } from "../system/git/locate.ts";
import { currentBranch } from "../system/git/revisions.ts";
import { packageFile } from "../system/package.ts";
import { shownWord } from "../text.ts";
import { DOCS_FOLDER } from "./paths.ts";

const OWN_PATHS = [DOCS_FOLDER, ".agents/skills", ".agents/workflows", ".agents/cron"];

export function starterIgnore(): string {
  return readText(packageFile("templates", "gitignore")) ?? "";
}

export async function requireOnBase(root: string, base: string): Promise<void> {
  if ((await currentBranch(root)) !== base) {
    throw refusal(
      "off-base",
      `The team's files are committed on ${base}, and ${root} is not on it.`,
      `Run \`git switch ${shownWord(base)}\` there.`,
    );
  }
}

/** Commits the team's own files on the base, and nothing else that is staged. Returns the files, if any changed. */
export async function commitOwnFiles(
  project: Project,
  base: string,
  message: string,
  { only, admit }: { only?: readonly string[]; admit?(files: string[]): Promise<void> },
): Promise<string[]> {
  const { root } = project;
  const ignoreIsOurs = readText(join(root, ".gitignore")) === starterIgnore();
  const paths = only ?? [...OWN_PATHS, ...(ignoreIsOurs ? [".gitignore"] : [])];
  const status = await gitList(root, [
    "--literal-pathspecs",
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--",
    ...paths,
  ]);
  const files = status.map((entry) => entry.slice(3));
  if (files.length === 0) return [];
  await requireOnBase(root, base);
  const noIdentity = await missingIdentity(root);
  if (noIdentity) throw noIdentity;
  await admit?.(files);
  const literal = files.map((file) => `:(literal)${file}`);
  const untracked = literal.filter((_, at) => status[at]?.startsWith("??"));
  if (untracked.length > 0) await git(root, ["add", "--", ...untracked]);
  const { ok, output } = await commitWithHooks(project, root, message, { paths: literal });
  if (ok) return files;
  if (untracked.length > 0) await git(root, ["rm", "--cached", "--quiet", "--", ...untracked]);
  throw refusal(
    "commit-refused",
    "git or one of its hooks refused the commit.",
    "Fix what it reports, then run this again.",
  ).with({ detail: output });
}
