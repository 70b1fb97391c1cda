import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { retireBranch, saveIgnored } from "../../delivery/branches/retire.ts";
import { uncommittedIn } from "../../delivery/branches/worktree.ts";
import { removeIdleCheckouts } from "../../delivery/checks/trial-checkout.ts";
import { shelfOf } from "../../delivery/spares/shelf.ts";
import { removeSpares } from "../../delivery/spares/stock.ts";
import type { Session } from "../../project/session.ts";
import type { Team } from "../../project/team.ts";
import { type Checkout, checkoutsOf, removeWorktree, tasksFolder } from "../../project/worktrees.ts";
import { listNames } from "../../system/files/read.ts";
import { removeTree, withAccessTo } from "../../system/files/write.ts";
import { git } from "../../system/git/git.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { isAncestor } from "../../system/git/revisions.ts";
import { hasRight } from "../../team/roster/roles.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import type { Task } from "../../team/tasks/task.ts";
import { pathsInUse } from "./in-use.ts";
import { type Leftover, scratchOf } from "./scratch.ts";

interface Cleaned {
  removed: Leftover[];
  kept: Leftover[];
}

/** A sandbox hides other processes, so a snapshot must also have been left alone for this long. */
const SNAPSHOT_IDLE_MS = 24 * 60 * 60_000;

/** The snapshots of other versions of the engine. This process holds its own open, so that one is in use. */
function oldSnapshots({ paths }: Team, inUse: Set<string>): Leftover[] {
  return listNames(paths.runtime).flatMap((name) => {
    const path = join(paths.runtime, name);
    if (!name.startsWith("State") || inUse.has(path)) return [];
    return Date.now() - statSync(path).mtimeMs > SNAPSHOT_IDLE_MS ? { kind: "snapshot", path } : [];
  });
}

async function reasonToKeep(
  team: Team,
  task: Task,
  { path, busyWith }: Checkout,
  head: string,
): Promise<string | undefined> {
  const locked = ["locked", "index.lock"].some((name) => existsSync(join(gitDirOf(path) ?? path, name)));
  if (busyWith || locked) return "git is at work in it, or has it locked";
  if ((await uncommittedIn(path)).length > 0) return "it has uncommitted changes";
  const landed = task.mergeCommit !== undefined && head === task.submission?.commit;
  const held = await isAncestor(
    path,
    landed ? (task.mergeCommit ?? "") : head,
    `refs/heads/${task.base ?? team.base.name}`,
  );
  return held ? undefined : "it has commits that the base does not hold";
}

/** The worktrees of the caller's closed tasks (anyone's, for a dispatcher). Each is removed right after its check. */
async function cleanWorktrees({ team, by, caller }: Session, inUse: Set<string>, dryRun: boolean): Promise<Leftover[]> {
  const folder = tasksFolder(team);
  const leftovers: Leftover[] = [];
  for (const checkout of await checkoutsOf(team.project)) {
    const { path } = checkout;
    const task = dirname(path) === folder ? replayTask(team.state, basename(path)) : undefined;
    if (!task || team.state.worktrees[task.id] || !(task.holders?.includes(by) || hasRight(by, "dispatch"))) continue;
    const head = await git(path, ["rev-parse", "HEAD"]);
    const reason = inUse.has(path) ? "a process is using it" : await reasonToKeep(team, task, checkout, head);
    leftovers.push({ kind: "worktree", path, reason });
    if (reason || dryRun) continue;
    const note = await withAccessTo(path, () => saveIgnored(team, task.id, path));
    if (note) caller.warn?.(`${task.id}: ${note}`);
    await removeWorktree(team, path);
    await retireBranch(team, task.id, head);
  }
  return leftovers;
}

/** Removes what the caller has finished with, and nothing that is unmerged, tracked, cited or in use. */
export async function clean(session: Session, { dryRun = false } = {}): Promise<Cleaned> {
  const { team } = session;
  const inUse = pathsInUse();
  const files = [...(await scratchOf(team, session.by, inUse)), ...oldSnapshots(team, inUse)];
  for (const { path, reason } of files) if (!reason && !dryRun) await removeTree(path);
  // They are the whole team's, so a lane that tidies up after itself leaves them.
  const idle = hasRight(session.by, "direct")
    ? [
        ...(await removeIdleCheckouts(session, (path) => inUse.has(path), dryRun)),
        ...(await removeSpares(shelfOf(team), dryRun)),
      ]
    : [];
  const checkouts = idle.map((path): Leftover => ({ kind: "checkout", path }));
  const all = [...files, ...(await cleanWorktrees(session, inUse, dryRun)), ...checkouts];
  return { removed: all.filter(({ reason }) => !reason), kept: all.filter(({ reason }) => reason) };
}
