import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { sha256 } from "../digest.ts";
import { cannotAnswer } from "../failure.ts";
import { PATIENT_MS, withLock } from "../system/files/lock.ts";
import { listNames, readText, realPath } from "../system/files/read.ts";
import { git } from "../system/git/git.ts";
import { gitDirOf, isInside, type Project } from "../system/git/locate.ts";
import { short } from "../text.ts";
import type { Team } from "./team.ts";

export function stateFolder(env: NodeJS.ProcessEnv): string {
  return join(env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "Teamwork");
}

/** Outside the project, where Node cannot resolve the main checkout's packages and its test runner does not look. */
export function worktreeRoot({ settings, project, name, state }: Team): string {
  const configured = settings.Worktree.Root.replace(/^~(?=\/|$)/, homedir());
  const root = realPath(configured === "" ? stateFolder(process.env) : resolve(project.root, configured));
  if (configured !== "" && isInside(project.root, root)) {
    throw cannotAnswer(
      "bad-settings",
      `Settings.json: Worktree.Root is ${root}, inside the project.`,
      "Name a folder outside it.",
    );
  }
  // A copy of the project has the same ledger id, and must not share these.
  return join(root, `${name}-${short(sha256(state.origin.ledgerId + project.gitDir))}`);
}

export interface Checkout {
  path: string;
  branch?: string;
  /** The branch is being rebased here, so HEAD does not name it. */
  busyWith?: string;
}

/** Every checkout of the repository, read from git's files: `git worktree list` does not show a rebase. */
export function checkoutsOf({ gitDir, root }: Project): Checkout[] {
  const linked = listNames(join(gitDir, "worktrees")).map((name) => {
    const own = join(gitDir, "worktrees", name);
    return { own, path: dirname(resolve(own, readText(join(own, "gitdir"))?.trim() ?? "gone/.git")) };
  });
  const main = gitDirOf(root) === gitDir ? [{ own: gitDir, path: root }] : [];
  return [...main, ...linked]
    .filter(({ path }) => {
      // A copy of a project lists the original's worktrees too. One whose link is broken belongs to a moved project.
      const link = gitDirOf(path);
      return link !== undefined && (isInside(gitDir, link) || !existsSync(link));
    })
    .map(({ own, path }) => {
      const named = (file: string): string | undefined => readText(join(own, file))?.match(/refs\/heads\/(.+)/)?.[1];
      return {
        path,
        branch: named("HEAD"),
        busyWith: named("rebase-merge/head-name") ?? named("rebase-apply/head-name"),
      };
    });
}

/** Git can trip over a worktree that another git is halfway through adding, so these take turns. */
export function changeWorktrees(team: Team, args: readonly string[]): Promise<string> {
  return withLock([team.paths.lock("Worktrees")], PATIENT_MS, () => git(team.project.root, ["worktree", ...args]));
}

/** With a branch name the worktree is on that branch; with a commit id it is detached. */
export async function addWorktree(team: Team, path: string, at: string): Promise<void> {
  // `--force` takes over the registration of a worktree whose folder was deleted, but only if its parent is there.
  mkdirSync(dirname(path), { recursive: true });
  await changeWorktrees(team, ["add", "--force", "--no-checkout", "--quiet", "--", path, at]);
  await git(path, ["reset", "--hard", "--quiet", "--no-recurse-submodules"]);
}

/** Whether the folder is a working checkout of this project, after mending its link if the project was moved. */
export async function isUsableWorktree(team: Team, path: string): Promise<boolean> {
  const own = gitDirOf(path);
  if (own === undefined) return false;
  if (!existsSync(own)) await changeWorktrees(team, ["repair", path]).catch(() => {});
  const mended = gitDirOf(path) ?? "";
  return existsSync(mended) && isInside(team.project.gitDir, mended);
}
