import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { cannotAnswer, errorMessage, nothingToDo, refusal } from "../../failure.ts";
import { commitDraft, commitStyleOf } from "../../project/commit-style.ts";
import type { Session } from "../../project/session.ts";
import { unhideEdits } from "../../system/git/changes.ts";
import { filterFailure } from "../../system/git/filters.ts";
import { git, gitList, tryGit } from "../../system/git/git.ts";
import { isInside } from "../../system/git/locate.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { maskText } from "../../system/secrets/mask.ts";
import { roleOf } from "../../team/roster/roles.ts";
import { decideCommitted, requireInCharge } from "../../team/tasks/claims.ts";
import { findOpenTask, lastSubmitted } from "../../team/tasks/lookup.ts";
import { isOwnWorktree } from "../../team/tasks/task.ts";
import { requireHolder } from "../../team/tasks/transitions.ts";
import { setupOutput } from "../checks/setup.ts";
import { type CommitParts, wordsAbout, workMessage } from "../landing/message.ts";
import { requireResolved } from "./conflicts.ts";
import { startHint } from "./names.ts";
import { requireNoBuildOutput } from "./strays.ts";
import { uncommittedIn, worktreeOf } from "./worktree.ts";

/** Commits in the task's worktree, from any folder. With `paths`, nothing else that is staged goes in. */
export async function commitWork(
  session: Session,
  parts: CommitParts,
  paths: readonly string[] | "all",
  artifacts: readonly string[] = [],
): Promise<{ commit: string; files: string[] }> {
  const { team } = session;
  const task = findOpenTask(session.state, parts.task);
  if (!task.branch) {
    throw refusal(
      "on-base",
      `${task.id} has no branch, and nothing is committed on the base, ${session.base.name}.`,
      startHint(task),
    );
  }
  const worktree = await worktreeOf(team, task);
  requireInCharge(session.turn(), task);

  const folder = session.caller.box ? session.caller.cwd : team.project.folder;
  const from = isInside(worktree, folder) ? folder : worktree;
  const only = paths === "all" ? undefined : paths.map((path) => insideWorktree(worktree, from, path));
  if (isOwnWorktree(worktree, task.id)) await unhideEdits(worktree);
  await requireResolved(task.id, worktree);
  const named = artifacts.map((path) => resolve(worktree, path)).filter((path) => isInside(worktree, path));
  if (!only)
    await requireNoBuildOutput(worktree, [...setupOutput(worktree), ...named.map((path) => relative(worktree, path))]);
  await stage(worktree, only ?? ["."]);
  // An artifact is kept with the run. Unless git has it already, it is no part of the work.
  const added = named.length > 0 ? await stagedIn(worktree, ["--diff-filter=A"], named) : [];
  const made = only ? [] : [...setupOutput(worktree), ...added];
  if (made.length > 0) await git(worktree, ["--literal-pathspecs", "reset", "--quiet", "--", ...made]);
  const files = await stagedIn(worktree, [], only);
  if (files.length === 0 && !(await findRevision(worktree, "MERGE_HEAD")))
    throw nothingToDo("nothing-to-commit", `Nothing has changed in ${worktree}.`, "Make the change there first.");

  const style = await commitStyleOf(team.project, session.settings);
  const role = parts.role ?? roleOf(task.owner ?? session.by);
  const about = wordsAbout(session.state, task, session.base.name);
  const own = [lastSubmitted(session.state, task.id)?.subject ?? []].flat();
  const { subjects, rest = "", signOff } = workMessage(task, { ...parts, role }, { style, about, own, paths: files });
  const draft = {
    subjects: await Promise.all(subjects.map((each) => maskText(each))),
    rest: await maskText(rest),
    signOff,
  };
  const { ok, output, subject } = await commitDraft(team.project, worktree, draft, { paths: only });
  if (!ok)
    throw refusal(
      "commit-refused",
      `git or one of its hooks refused the commit "${subject}".`,
      'Fix what it reports, then run this again. For another subject add --subject "<subject>". For a sign-off or another trailer, commit with git itself; the landing keeps those.',
    ).with({ detail: output });
  await session.commit((turn) => decideCommitted(turn, task.id));
  // Pushed now, so that it outlives this machine. A failed push is no error until the self-check.
  if (team.isShared()) {
    const { shareBranch } = await import("../shared/share.ts");
    await shareBranch(team, task.id).catch((error) => session.caller.warn?.(errorMessage(error)));
  }
  return { commit: (await findRevision(worktree, "HEAD"))?.commit ?? "", files };
}

function stagedIn(worktree: string, flags: string[], paths: readonly string[] = []): Promise<string[]> {
  return gitList(worktree, ["diff", "--cached", "-z", "--name-only", "--no-renames", ...flags, "--", ...paths]);
}

async function stage(worktree: string, paths: readonly string[]): Promise<void> {
  // `git add` rejects a path that `git rm` or `git mv` has already taken out of the index.
  const removed = await stagedIn(worktree, ["--diff-filter=D"]);
  const gone = (path: string): boolean =>
    !existsSync(join(worktree, path)) && removed.some((each) => isInside(path, `./${each}`));
  const left = paths.filter((path) => !gone(path));
  if (left.length === 0) return;
  const { ok, output } = await tryGit(worktree, ["add", "-A", "--", ...left]);
  const unfiltered = filterFailure(output);
  if (unfiltered) {
    await tryGit(worktree, ["reset", "--quiet", "--", ...left]);
    throw unfiltered;
  }
  if (ok) return;
  const message = `git could not add those paths in ${worktree}.`;
  throw cannotAnswer("bad-paths", message, "Give paths relative to the worktree.").with({ detail: output });
}

function insideWorktree(worktree: string, from: string, typed: string): string {
  const path = isAbsolute(typed) ? typed : resolve(from, typed);
  if (isInside(worktree, path)) return `./${relative(worktree, path)}`;
  throw cannotAnswer("bad-paths", `${typed} is outside the task's worktree.`, `Give paths under ${worktree}.`);
}

/** Commits whatever its holder has changed, if anything. */
export async function commitChanges(
  session: Session,
  parts: CommitParts,
  artifacts?: readonly string[],
): Promise<void> {
  const task = findOpenTask(session.state, parts.task);
  requireHolder(task, session.by);
  if (task.branch && (await uncommittedIn(await worktreeOf(session.team, task), artifacts)).length > 0)
    await commitWork(session, parts, "all", artifacts);
}
