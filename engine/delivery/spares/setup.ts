import { existsSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../digest.ts";
import type { Session } from "../../project/session.ts";
import { tryLock, withLock } from "../../system/files/lock.ts";
import { removeTree } from "../../system/files/write.ts";
import { statusOf } from "../../system/git/changes.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import type { Preparation } from "../../team/gates/installed.ts";
import { copiedPart, neededAfterCopy } from "../../team/gates/spares.ts";
import type { CheckPlace } from "../checks/runner.ts";
import { notePreparation, preparationOf, rebuild, type SetupPlan, setUp } from "../checks/setup.ts";
import { type KeptInstall, keepInstall, keptInstall, takeInstall } from "./installs.ts";
import { shelfOf } from "./shelf.ts";

/** Setting up a checkout in which nothing has run yet. Only such a one may leave its install for others, or take one. */

/** Short, since two holders only mean two installs, and tasks wait this long for one that was killed. */
const INSTALLER_SILENCE_MS = 5000;

/** A box has package caches of its own, and a native module suits one version of Node. */
function termsOf({ caller }: Session, { key }: SetupPlan): string {
  return sha256(JSON.stringify([key, caller.sandbox !== undefined, process.version]));
}

function keptFor(session: Session, place: CheckPlace, plan: SetupPlan): KeptInstall | undefined {
  const kept = keptInstall(shelfOf(session.team));
  const { fitsOneTree, tree } = kept?.contents?.preparation ?? {};
  return kept?.terms === termsOf(session, plan) && (!fitsOneTree || tree === place.tree) ? kept : undefined;
}

/** Only landed code may decide what other tasks get. The set-up's key does not cover what is in submodules. */
async function isToBeKept(session: Session, place: CheckPlace, plan: SetupPlan): Promise<boolean> {
  if (plan.setup.length === 0 || keptFor(session, place, plan) || existsSync(join(place.path, ".gitmodules")))
    return false;
  return (await session.base.findTip())?.tree === place.tree;
}

function afterCopy(preparation: Preparation, place: CheckPlace, plan: SetupPlan): ReturnType<typeof neededAfterCopy> {
  return neededAfterCopy(preparation, { key: plan.key, tree: place.tree, canRebuild: plan.rebuild.length > 0 });
}

async function installForAll(
  session: Session,
  place: CheckPlace,
  plan: SetupPlan,
  task?: string,
): Promise<CheckRun | undefined> {
  const failed = await setUp(session, place, plan, task);
  if (failed) return failed;
  const part = copiedPart(preparationOf(place.path) ?? { made: [] });
  // A copy would lack whatever the set-up did to tracked files.
  const willDo =
    afterCopy(part.preparation, place, plan) !== "all" &&
    (await statusOf(place.path, ["--untracked-files=no"])).length === 0;
  await keepInstall(shelfOf(session.team), termsOf(session, plan), place.path, willDo ? part : undefined);
  return undefined;
}

/** For the engine's own checkouts, which always install. A planner's is how the first task comes to be warm. */
export async function setUpAndKeep(
  session: Session,
  place: CheckPlace,
  plan: SetupPlan,
  task?: string,
): Promise<CheckRun | undefined> {
  const release =
    (await isToBeKept(session, place, plan)) && tryLock(session.team.paths.lock("Install"), INSTALLER_SILENCE_MS);
  return release ? installForAll(session, place, plan, task).finally(release) : setUp(session, place, plan, task);
}

/** Gives nothing where the checkout still needs the whole set-up. */
async function setUpFromCopy(
  session: Session,
  place: CheckPlace,
  plan: SetupPlan,
  task: string,
): Promise<{ failed?: CheckRun } | undefined> {
  const [shelf, kept] = [shelfOf(session.team), keptFor(session, place, plan)];
  const needed = kept?.contents ? afterCopy(kept.contents.preparation, place, plan) : "all";
  if (!kept?.contents || needed === "all") return undefined;
  const { made } = kept.contents.preparation;
  // Should this be cut off, what has arrived is not taken for work, and the next try runs the set-up.
  notePreparation(place.path, { made });
  if (!(await takeInstall(shelf, kept, place.path))) return undefined;
  if (needed === "none") {
    notePreparation(place.path, { ...kept.contents.preparation, tree: place.tree });
    return {};
  }
  const { failed, isEnough } = await rebuild(session, place, plan, made, task);
  // A task's worktree counts as set up while its key matches.
  if (failed) notePreparation(place.path, { made });
  if (isEnough) return { failed };
  await keepInstall(shelf, kept.terms, place.path);
  for (const path of kept.contents.paths) await removeTree(join(place.path, path.replace(/\/$/, "")));
  return undefined;
}

/** For a task's worktree. Of tasks that start together, one installs and the others wait for their copies. */
export async function setUpWarm(
  session: Session,
  place: CheckPlace,
  plan: SetupPlan,
  task: string,
): Promise<CheckRun | undefined> {
  const installed =
    (await isToBeKept(session, place, plan)) &&
    (await withLock([session.team.paths.lock("Install")], INSTALLER_SILENCE_MS, async () =>
      keptFor(session, place, plan) ? undefined : { failed: await installForAll(session, place, plan, task) },
    ));
  const outcome = installed || (await setUpFromCopy(session, place, plan, task));
  return outcome ? outcome.failed : setUpAndKeep(session, place, plan, task);
}
