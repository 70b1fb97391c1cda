import {
  type CommitOptions,
  commitWithHooks,
  hasCommitHooks,
  onPassingBranch,
  usesCommitlint,
} from "../system/git/commit.ts";
import { type GitResult, tryGit } from "../system/git/git.ts";
import type { Project } from "../system/git/locate.ts";
import { LEDGER_TRAILER } from "../system/git/trailers.ts";
import { CONVENTIONAL, type CommitStyle, NAMED_PATTERNS, styleShownBy } from "../team/commits/style.ts";
import type { Settings } from "../team/settings.ts";

const MOST_COMMITS = 40;

/** The subjects that people wrote: the team's and other bots' would only repeat their own style. */
async function historyOf({ root }: Project, base: string): Promise<string[]> {
  const others = ["--no-merges", "-F", "--invert-grep", `--grep=${LEDGER_TRAILER}: `, `--max-count=${MOST_COMMITS}`];
  const { stdout } = await tryGit(root, [
    "log",
    "--no-show-signature",
    "--format=%an%x00%s",
    ...others,
    `refs/heads/${base}`,
    "--",
  ]);
  return stdout.split("\n").flatMap((line) => {
    const [author = "", subject = ""] = line.split("\0");
    return author.endsWith("[bot]") || /the team's (records|files)$/.test(subject) ? [] : subject;
  });
}

export async function commitStyleOf(project: Project, { Base, Commit }: Settings): Promise<CommitStyle> {
  const [history, configured] = await Promise.all([
    historyOf(project, Base),
    tryGit(project.root, ["config", "--type=bool", "format.signOff"]),
  ]);
  const signOff = Commit.SignOff === "auto" ? configured.stdout.trim() === "true" : Commit.SignOff;
  const shown = styleShownBy(history);
  if (Commit.Subject !== "auto") {
    const pattern = NAMED_PATTERNS[Commit.Subject] ?? Commit.Subject;
    return { pattern, isStated: true, examples: shown.pattern === pattern ? shown.examples : [], signOff };
  }
  return usesCommitlint(project) && !shown.pattern?.includes("{ticket}")
    ? { pattern: CONVENTIONAL, examples: [], signOff }
    : { ...shown, signOff };
}

export interface CommitDraft {
  /** The likeliest first. */
  subjects: string[];
  /** The body and the trailers. */
  rest?: string;
  signOff?: boolean;
}

/** Commits with the first subject that the project's hooks take. If they take none, it gives what they said of the first. */
export async function commitDraft(
  project: Project,
  checkout: string,
  { subjects, rest = "", signOff }: CommitDraft,
  options: CommitOptions = {},
): Promise<GitResult & { subject: string }> {
  const attempt = async (subject = "") => ({
    subject,
    ...(await commitWithHooks(project, checkout, `${subject}\n\n${rest}\n`, {
      ...options,
      signOff: signOff && !/^Signed-off-by: /im.test(rest),
    })),
  });
  const first = await attempt(subjects[0]);
  if (first.ok || !(await hasCommitHooks(project, /commit-msg$/))) return first;
  for (const subject of subjects.slice(1)) {
    const next = await attempt(subject);
    if (next.ok) return next;
  }
  return first;
}

/** For a task's squash in a detached checkout. A hook that speaks of the branch is then shown one with a name like the task's. */
export async function commitDetached(
  project: Project,
  checkout: string,
  { branch }: { branch?: string },
  draft: CommitDraft,
  options: CommitOptions,
): ReturnType<typeof commitDraft> {
  const commit = () => commitDraft(project, checkout, draft, options);
  const first = await commit();
  return first.ok || !branch || !/branch|HEAD/i.test(first.output)
    ? first
    : onPassingBranch(checkout, `${branch}-landing`, commit);
}
