import { existsSync } from "node:fs";
import { join } from "node:path";
import { Failure, refusal } from "../../failure.ts";
import type { BaseBranch } from "../../project/base-branch.ts";
import { DOCS_FOLDER } from "../../project/paths.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { git, gitList, tryGit } from "../../system/git/git.ts";
import { currentBranch, isAncestor } from "../../system/git/revisions.ts";
import { maskRemoteOutput } from "../../system/secrets/mask.ts";
import { shownWord } from "../../text.ts";
import { blockedBy, type Move, moveBranch } from "../landing/move-branch.ts";
import { fetchTips, push, requireFitToPush } from "./remote.ts";

/** Brings the local base up to the remote's. One that is only ahead is left, and goes out with the next push. */
export async function adoptBase(team: SharedTeam, base: BaseBranch, theirs: string | undefined): Promise<void> {
  if (theirs === undefined) return;
  const { root } = team.project;
  const { Remote } = team.settings;
  const ours = (await base.findTip())?.commit;
  if (ours === undefined) return void (await git(root, ["update-ref", `refs/heads/${base.name}`, theirs, ""]));
  if (await isAncestor(root, theirs, ours)) return;
  if (await isAncestor(root, ours, theirs)) {
    const move = await moveBranch(team.project, base.name, ours, theirs);
    if (move.outcome === "overtaken") return adoptBase(team, base, theirs);
    if (move.outcome === "moved") return;
    const message = `${base.name} cannot follow ${Remote.Name}. ${move.reason}`;
    throw refusal("base-behind", message, "Commit or stash what is in the way.").with({ detail: move.detail });
  }
  if (await replayOwnFiles(team, base, ours, theirs)) return;
  const message = `${base.name} has commits here that ${Remote.Name} lacks, and ${Remote.Name} has moved on.`;
  throw refusal(
    "base-diverged",
    message,
    `On ${base.name}, run \`git pull --rebase ${Remote.Name} ${shownWord(base.name)}\`.`,
  );
}

/** Rebases local commits onto the remote's base if they touch only the team's own files. Others are never rewritten. */
async function replayOwnFiles({ project: { root } }: SharedTeam, base: BaseBranch, ours: string, theirs: string) {
  const log = ["log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", `${theirs}..${ours}`];
  const changed = await gitList(root, log);
  const own = changed.every(
    (path) => path.toLowerCase().startsWith(`${DOCS_FOLDER.toLowerCase()}/`) || path.startsWith(".agents/"),
  );
  if (!own || changed.length === 0 || (await currentBranch(root)) !== base.name) return false;
  // Unlike a landing, a rebase would overwrite an ignored file.
  const added = await gitList(root, ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=A", ours, theirs]);
  if (added.some((path) => existsSync(join(root, path)))) return false;
  const { ok } = await tryGit(root, ["rebase", "--quiet", "--no-autostash", theirs], { detached: true });
  if (!ok) await tryGit(root, ["rebase", "--abort"]);
  return ok;
}

/**
 * Moves the remote's base to `to`, a descendant of `onto`, only if it holds nothing beyond `onto`. What a push says
 * is not relied on, since its answer can be lost: the remote is read back.
 */
export async function swapBase(team: SharedTeam, base: BaseBranch, onto: string, to: string): Promise<Move> {
  const { root } = team.project;
  const { Remote } = team.settings;
  const before = (await fetchTips(team, base)).bases.get(base.name);
  if (before !== undefined && !(await isAncestor(root, before, onto))) return { outcome: "overtaken" };
  try {
    await requireFitToPush(team, to);
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== "secret-found") throw error;
    return blockedBy(error);
  }
  const { output } = await push(team, base.name, to, before ?? "");
  const after = (await fetchTips(team, base)).bases.get(base.name);
  if (after !== undefined && (await isAncestor(root, to, after))) return { outcome: "moved" };
  if (after !== before) return { outcome: "overtaken" };
  return {
    outcome: "in-the-way",
    reason: `${Remote.Name} would not move ${base.name}.`,
    detail: await maskRemoteOutput(output),
  };
}
