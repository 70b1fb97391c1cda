import { checkoutsOf } from "../../project/worktrees.ts";
import { changesBetween, statusOf } from "../../system/git/changes.ts";
import { tryGit } from "../../system/git/git.ts";
import type { Project } from "../../system/git/locate.ts";
import { branchTip } from "../../system/git/revisions.ts";
import { some } from "../../text.ts";

export type Move =
  { outcome: "moved" } | { outcome: "overtaken" } | { outcome: "in-the-way"; reason: string; detail?: string };

/** Moves the base from one commit to its child only if it has not moved, and brings a checkout of it along. */
export async function moveBranch(project: Project, base: string, from: string, to: string): Promise<Move> {
  const checkouts = checkoutsOf(project);
  const rebasing = checkouts.find(({ busyWith }) => busyWith === base);
  if (rebasing) return { outcome: "in-the-way", reason: `${base} is being rebased in ${rebasing.path}.` };
  const checkout = checkouts.find(({ branch }) => branch === base)?.path;
  const overtaken = async (): Promise<boolean> => (await branchTip(project.root, base))?.commit !== from;

  if (checkout !== undefined) {
    const overlap = await overlapIn(checkout, from, to);
    if (await overtaken()) return { outcome: "overtaken" };
    if (overlap.length > 0) {
      return {
        outcome: "in-the-way",
        reason: `${checkout} has uncommitted changes where it would land: ${some(overlap)}.`,
      };
    }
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

/** Git guards untracked and ignored files itself, but would bring back a tracked file that the user has deleted. */
async function overlapIn(checkout: string, from: string, to: string): Promise<string[]> {
  const [changes, dirty] = await Promise.all([
    changesBetween(checkout, from, to),
    statusOf(checkout, ["--untracked-files=no"]),
  ]);
  const landing = new Set(changes.map(({ path }) => path));
  return dirty.map(({ path }) => path).filter((path) => landing.has(path));
}
