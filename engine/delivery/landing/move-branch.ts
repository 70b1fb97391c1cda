import { accessSync, constants, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Failure, failureText } from "../../failure.ts";
import { checkoutsOn } from "../../project/worktrees.ts";
import { changesBetween, statusOf } from "../../system/git/changes.ts";
import { tryGit } from "../../system/git/git.ts";
import type { Project } from "../../system/git/locate.ts";
import { branchTip } from "../../system/git/revisions.ts";
import { shownWord, some } from "../../text.ts";

export type Move =
  { outcome: "moved" } | { outcome: "overtaken" } | { outcome: "in-the-way"; reason: string; detail?: string };

/** A failure that only makes a landing wait. */
export function blockedBy(failure: Failure): Extract<Move, { outcome: "in-the-way" }> {
  return { outcome: "in-the-way", reason: failureText(failure), detail: failure.detail };
}

/** Moves the base from one commit to its child only if it has not moved, and brings a checkout of it along. */
export async function moveBranch(project: Project, base: string, from: string, to: string): Promise<Move> {
  const checkouts = await checkoutsOn(project, base);
  const rebasing = checkouts.find(({ busyWith }) => busyWith);
  if (rebasing) return { outcome: "in-the-way", reason: `${base} is being rebased in ${rebasing.path}.` };
  // Git would bring one along, and the next commit in the other would undo the landing.
  if (checkouts.length > 1) {
    const reason = `${base} is checked out in ${some(checkouts.map(({ path }) => path))}. Switch all but one to another branch.`;
    return { outcome: "in-the-way", reason };
  }
  const checkout = checkouts[0]?.path;
  const overtaken = async (): Promise<boolean> => (await branchTip(project.root, base))?.commit !== from;

  if (checkout !== undefined) {
    const reason = await obstacleIn(checkout, from, to);
    if (await overtaken()) return { outcome: "overtaken" };
    if (reason) return { outcome: "in-the-way", reason };
  }
  const fastForward = [
    "merge",
    "--quiet",
    "--ff-only",
    "--no-squash",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
    to,
  ];
  const { ok, output } = checkout
    ? await tryGit(checkout, fastForward, { detached: true })
    : await tryGit(project.root, ["update-ref", "-m", "teamwork: landing", `refs/heads/${base}`, to, from]);
  if (ok) return { outcome: "moved" };
  return (await overtaken())
    ? { outcome: "overtaken" }
    : { outcome: "in-the-way", reason: `git would not move ${base}.`, detail: output };
}

/** The folder that git must write in to put a file there, if it may not. */
function readOnlyFolderOf(path: string): string | undefined {
  const folder = dirname(path);
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch {
    return existsSync(folder) ? folder : readOnlyFolderOf(folder);
  }
}

/**
 * Git guards untracked and ignored files itself. But it would bring back a tracked file that the user has deleted, and
 * stop halfway at a read-only folder.
 */
async function obstacleIn(checkout: string, from: string, to: string): Promise<string | undefined> {
  const [changes, dirty] = await Promise.all([
    changesBetween(checkout, from, to),
    statusOf(checkout, ["--untracked-files=no"]),
  ]);
  const landing = new Set(changes.map(({ path }) => path));
  const overlap = dirty.map(({ path }) => path).filter((path) => landing.has(path));
  if (overlap.length > 0)
    return `${checkout} has uncommitted changes where it would land: ${some(overlap)}. Commit or stash them.`;
  const folder = [...landing].map((path) => readOnlyFolderOf(join(checkout, path))).find(Boolean);
  return folder && `It would land in a read-only folder. Run \`chmod u+w ${shownWord(folder)}\`.`;
}
