import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { cannotAnswer, errorMessage, nothingToDo, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { commitWithHooks } from "../../system/git/commit.ts";
import { git, gitList, tryGit } from "../../system/git/git.ts";
import { isInside } from "../../system/git/locate.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { maskText } from "../../system/secrets/mask.ts";
import { roleOf } from "../../team/roster/roles.ts";
import { decideCommitted, requireInCharge } from "../../team/tasks/claims.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { setupOutput } from "../checks/setup.ts";
import { type CommitParts, workMessage } from "../landing/message.ts";
import { startHint } from "./names.ts";
import { worktreeOf } from "./worktree.ts";

/** Commits in the task's worktree, from any folder. With `paths`, nothing else that is staged goes in. */
export async function commitWork(
  session: Session,
  parts: CommitParts,
  paths: readonly string[] | "all",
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
  await stage(worktree, only ?? ["."]);
  const made = only ? [] : setupOutput(worktree);
  if (made.length > 0) await git(worktree, ["--literal-pathspecs", "reset", "--quiet", "--", ...made]);
  const files = await gitList(worktree, [
    "diff",
    "--cached",
    "-z",
    "--name-only",
    "--no-renames",
    "--",
    ...(only ?? []),
  ]);
  if (files.length === 0)
    throw nothingToDo("nothing-to-commit", `Nothing has changed in ${worktree}.`, "Make the change there first.");

  const message = await maskText(
    workMessage({ ...parts, role: parts.role ?? roleOf(task.owner ?? session.by), area: parts.area ?? task.area }),
  );
  const { ok, output } = await commitWithHooks(team.project, worktree, message, { paths: only });
  if (!ok)
    throw refusal(
      "commit-refused",
      "git or one of its hooks refused the commit.",
      "Fix what it reports, then run this again.",
    ).with({ detail: output });
  await session.commit((turn) => decideCommitted(turn, task.id));
  // Pushed now, so that it outlives this machine. A failed push is no error until the self-check.
  if (team.isShared()) {
    const { shareBranch } = await import("../shared/share.ts");
    await shareBranch(team, task.id).catch((error) => session.caller.warn?.(errorMessage(error)));
  }
  return { commit: (await findRevision(worktree, "HEAD"))?.commit ?? "", files };
}

async function stage(worktree: string, paths: readonly string[]): Promise<void> {
  // `git add` rejects a path that `git rm` or `git mv` has already taken out of the index.
  const removed = await gitList(worktree, ["diff", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D"]);
  const gone = (path: string): boolean =>
    !existsSync(join(worktree, path)) && removed.some((each) => isInside(path, `./${each}`));
  const left = paths.filter((path) => !gone(path));
  if (left.length === 0) return;
  const { ok, output } = await tryGit(worktree, ["add", "-A", "--", ...left]);
  if (ok) return;
  const message = `git could not add those paths in ${worktree}.`;
  throw cannotAnswer("bad-paths", message, "Give paths relative to the worktree.").with({ detail: output });
}

function insideWorktree(worktree: string, from: string, typed: string): string {
  const path = isAbsolute(typed) ? typed : resolve(from, typed);
  if (isInside(worktree, path)) return `./${relative(worktree, path)}`;
  throw cannotAnswer("bad-paths", `${typed} is outside the task's worktree.`, `Give paths under ${worktree}.`);
}
