import { existsSync } from "node:fs";
import { join } from "node:path";
import { commitWork } from "../../delivery/branches/commit.ts";
import { startBranch } from "../../delivery/branches/start.ts";
import { worktreeOf } from "../../delivery/branches/worktree.ts";
import type { Session } from "../../project/session.ts";
import { requireInside } from "../../system/files/inside.ts";
import { replaceFile } from "../../system/files/write.ts";
import { tryGit } from "../../system/git/git.ts";
import { maskText } from "../../system/secrets/mask.ts";
import { decideSkill, skillExists, skillPath } from "../../team/skills/rules.ts";
import { findOpenTask } from "../../team/tasks/lookup.ts";
import { oneLine } from "../../text.ts";
import { type SkillTerms, skillText } from "./skill-file.ts";

/** Commits a skill on the branch of a new task, so that it is reviewed and lands like any other work. */
export async function createSkill(
  session: Session,
  given: SkillTerms,
  steps?: string,
): Promise<{ task: string; path: string }> {
  const { root } = session.team.project;
  const terms = { ...given, purpose: oneLine(await maskText(given.purpose)) };
  const file = skillPath(terms.name);
  const requireAbsent = async (cwd: string, commit: string): Promise<void> => {
    if ((await tryGit(cwd, ["cat-file", "-e", `${commit}:${file}`])).ok) throw skillExists(terms.name);
  };
  if (existsSync(join(root, file))) throw skillExists(terms.name);
  await requireAbsent(root, (await session.base.tip()).commit);

  const { task, lane } = await session.decide((turn) => decideSkill(turn, terms));
  await startBranch(session, task, lane, false);
  const worktree = await worktreeOf(session.team, findOpenTask(session.state, task));
  await requireAbsent(worktree, "HEAD");
  const path = join(worktree, file);
  requireInside(worktree, path);
  // A hook may have refused the commit last time, and the file been mended by hand since.
  if (!existsSync(path)) replaceFile(path, skillText(terms, steps && (await maskText(steps))));
  await commitWork(session, { type: "docs", deliverable: `add the skill ${terms.name}`, task, why: terms.purpose }, [
    path,
  ]);
  return { task, path };
}
