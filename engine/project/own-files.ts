import { join } from "node:path";
import { refusal } from "../failure.ts";
import { readText } from "../system/files/read.ts";
import { NOT_SPARSE, pathspecsIn, statusOf } from "../system/git/changes.ts";
import { type CommitOptions, missingIdentity } from "../system/git/commit.ts";
import { type GitResult, git } from "../system/git/git.ts";
import type { Project } from "../system/git/locate.ts";
import { packageFile } from "../system/package.ts";
import { type Change, subjectsFor } from "../team/commits/subjects.ts";
import type { Settings } from "../team/settings.ts";
import { shownWord } from "../text.ts";
import { commitDraft, commitStyleOf } from "./commit-style.ts";
import { DOCS_FOLDER } from "./paths.ts";
import { checkoutsOn } from "./worktrees.ts";

const OWN_PATHS = [DOCS_FOLDER, ".agents/skills", ".agents/workflows", ".agents/cron"];

export function starterIgnore(): string {
  return readText(packageFile("templates", "gitignore")) ?? "";
}

export async function requireOnBase(project: Project, base: string): Promise<void> {
  const { root } = project;
  if (!(await checkoutsOn(project, base)).some(({ path, branch }) => branch && path === root)) {
    throw refusal(
      "off-base",
      `The team's files are committed on ${base}, and ${root} is not on it.`,
      `Run \`git switch ${shownWord(base)}\` there.`,
    );
  }
}

export async function commitOnBase(
  project: Project,
  settings: Settings,
  change: Change,
  options: CommitOptions,
): Promise<GitResult> {
  const style = await commitStyleOf(project, settings);
  return commitDraft(project, project.root, { subjects: subjectsFor(change, style), signOff: style.signOff }, options);
}

/** Commits the team's own files on the base, and nothing else that is staged. Returns the files, if any changed. */
export async function commitOwnFiles(
  project: Project,
  settings: Settings,
  change: Change,
  {
    only,
    also = [],
    admit,
  }: { only?: readonly string[]; also?: readonly string[]; admit?(files: string[]): Promise<void> },
): Promise<string[]> {
  const { root } = project;
  const ignoreIsOurs = readText(join(root, ".gitignore")) === starterIgnore();
  const paths = only ?? [...OWN_PATHS, ...also, ...(ignoreIsOurs ? [".gitignore"] : [])];
  const status = await statusOf(root, ["--untracked-files=all", "--", ...pathspecsIn(root, paths)]);
  const files = status.map(({ path }) => path);
  if (files.length === 0) return [];
  await requireOnBase(project, settings.Base);
  const noIdentity = await missingIdentity(root);
  if (noIdentity) throw noIdentity;
  await admit?.(files);
  const literal = pathspecsIn(root, files);
  const untracked = literal.filter((_, at) => status[at]?.state === "??");
  if (untracked.length > 0) await git(root, [...NOT_SPARSE, "add", "--", ...untracked]);
  const { ok, output } = await commitOnBase(project, settings, { ...change, paths: files }, { paths: literal });
  if (ok) return files;
  if (untracked.length > 0) await git(root, [...NOT_SPARSE, "rm", "--cached", "--quiet", "--", ...untracked]);
  throw refusal(
    "commit-refused",
    "git or one of its hooks refused the commit.",
    "Fix what it reports, then run this again. Commit.Subject and Commit.SignOff in Settings.json say how the team writes a commit.",
  ).with({ detail: output });
}
