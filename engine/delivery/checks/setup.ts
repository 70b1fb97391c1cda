import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import picomatch from "picomatch";
import { sha256 } from "../../digest.ts";
import type { Session } from "../../project/session.ts";
import type { Team } from "../../project/team.ts";
import { readCache } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import { gitList } from "../../system/git/git.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { type Filling, fillSubmodules } from "../../system/git/submodules.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { isInstalled, type Preparation } from "../../team/gates/installed.ts";
import { NO_TOOLCHAIN, type Steps, setupOf } from "../../team/gates/setup.ts";
import { stampOf } from "./installed.ts";
import { linkFiles } from "./linked-files.ts";
import { manifestsIn, toolchainIn } from "./manifests.ts";
import { INSTALL_SETTINGS, isLockfile, LOCKFILES, MANIFESTS } from "./package-files.ts";
import { type CheckPlace, runAndRecord } from "./runner.ts";

/** It lives in the checkout's git directory, and goes with it. */
function noteOf(checkout: string): string {
  return join(gitDirOf(checkout) ?? checkout, "TeamworkSetup.json");
}

export function preparationOf(checkout: string): Preparation | undefined {
  return readCache(noteOf(checkout));
}

export function notePreparation(checkout: string, preparation: Preparation): void {
  replaceFile(noteOf(checkout), JSON.stringify(preparation));
}

export interface SetupPlan extends Steps {
  /** Changes with the steps and with any lockfile or manifest, since a manifest that its lockfile lacks must fail. */
  key: string;
}

export async function planSetup(team: Team, tree: string | undefined): Promise<SetupPlan> {
  const { project, settings, state } = team;
  const manifests = await manifestsIn(project.root, tree ?? "");
  const steps = setupOf(settings, state.gates, await toolchainIn(team, manifests), manifests.has);
  const isRead = picomatch([...LOCKFILES, ...MANIFESTS, ...INSTALL_SETTINGS], { dot: true });
  const files = steps.setup.length === 0 ? [] : [...manifests.blobs].filter(([path]) => isRead(basename(path)));
  // Without -e, pip installs a copy of the project itself.
  const copied = steps.setup.some((step) => /pip3? install(?!.* -e ).* ["']?\.(\[|\s|$)/.test(step)) ? tree : undefined;
  return { ...steps, key: sha256(JSON.stringify([steps.setup, settings.Worktree.Symlinks, files, copied])) };
}

/** The steps for the base as it is, and those that still wait for a manifest. */
export async function stepsOnBase(team: Team): Promise<string[]> {
  const { project, base, settings, state } = team;
  const tip = await base.findTip();
  const found = tip ? await toolchainIn(team, await manifestsIn(project.root, tip.tree)) : NO_TOOLCHAIN;
  return setupOf(settings, state.gates, found, () => true).setup;
}

/** Gives a checkout what the user's has beyond its tracked files: submodules, and the linked files. */
export async function fillIn(team: Team, checkout: string, filling: Filling = "leave"): Promise<void> {
  await fillSubmodules(team.project.root, checkout, filling);
  await linkFiles(team, checkout);
}

export function untrackedIn(checkout: string): Promise<string[]> {
  return gitList(checkout, ["ls-files", "-z", "--others", "--directory"]);
}

async function packagesIn(checkout: string): Promise<string> {
  return stampOf(checkout, (await untrackedIn(checkout)).filter(isInstalled)).digest;
}

/** Runs the steps in turn, up to the first that fails. */
async function runSteps(
  session: Session,
  place: CheckPlace,
  { setup, own = [], key }: Pick<SetupPlan, "setup"> & Partial<SetupPlan>,
  task?: string,
): Promise<{ failed?: CheckRun; fitsOneTree?: boolean }> {
  const { base } = session.team;
  const isLanded = session.caller.sandbox && key && (await base.findTip())?.tree === place.tree;
  let fitsOneTree: boolean | undefined;
  for (const [at, command] of setup.entries()) {
    const before: string | false = own.includes(command) && !fitsOneTree && (await packagesIn(place.path));
    // Husky's install step would otherwise write the repository's git config, which every checkout shares.
    const run = await runAndRecord(
      session,
      { ...place, env: { HUSKY: "0" } },
      { purpose: "setup", command, task, installs: isLanded ? `${key} ${at}` : undefined },
    );
    if (run.exit !== 0) return { failed: run };
    if (before && before !== (await packagesIn(place.path))) fitsOneTree = true;
  }
  return { fitsOneTree };
}

/** Sets a checkout up, and returns the run that failed, if one did. */
export async function setUp(
  session: Session,
  place: CheckPlace,
  plan: SetupPlan,
  task?: string,
): Promise<CheckRun | undefined> {
  const { setup, key } = plan;
  if (setup.length === 0) {
    notePreparation(place.path, { key, tree: place.tree, made: [] });
    return undefined;
  }
  // What an earlier or failed set-up made is still not anybody's work.
  const earlier = preparationOf(place.path)?.made ?? [];
  notePreparation(place.path, { made: earlier });
  const before = new Set((await untrackedIn(place.path)).filter((path) => !earlier.includes(path)));
  const { failed, fitsOneTree } = await runSteps(session, place, plan, task);
  const made = (await untrackedIn(place.path)).filter((path) => !before.has(path));
  notePreparation(place.path, failed ? { made } : { key, tree: place.tree, made, fitsOneTree });
  return failed;
}

/** Builds for this tree, on packages that are in place. `isEnough` unless some of `made` came from another step. */
export async function rebuild(
  session: Session,
  place: CheckPlace,
  plan: SetupPlan,
  made: string[],
  task?: string,
): Promise<{ failed?: CheckRun; isEnough: boolean }> {
  notePreparation(place.path, { made });
  const { failed } = await runSteps(session, place, { setup: plan.rebuild }, task);
  const isEnough = failed !== undefined || made.every((each) => existsSync(join(place.path, each)));
  if (isEnough) notePreparation(place.path, { key: plan.key, tree: place.tree, rebuilt: true, made });
  return { failed, isEnough };
}

/** What the set-up left in a task's worktree that is not work. A lockfile is work, whoever wrote it. */
export function setupOutput(worktree: string): string[] {
  return preparationOf(worktree)?.made.filter((path) => !isLockfile(path)) ?? [];
}
