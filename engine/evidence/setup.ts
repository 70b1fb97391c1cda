import { appendFileSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../digest.ts";
import { readCache } from "../files/read.ts";
import { inFolderOf, removeFile, replaceFile } from "../files/write.ts";
import { ignorePattern } from "../git/changes.ts";
import { gitList, tryGit } from "../git/git.ts";
import { type Filling, fillSubmodules } from "../git/submodules.ts";
import { gitDirOf } from "../project/locate.ts";
import { LOCKFILES, MANIFESTS } from "../project/manifests.ts";
import type { Session } from "../project/session.ts";
import type { Team } from "../project/team.ts";
import type { Run } from "../team/runs/run.ts";
import { type Place, runAndRecord } from "./runner.ts";

/** What a checkout was last set up for. It lives in the checkout's git directory, and goes with it. */
export interface Preparation {
  /** Absent until a set-up has passed. */
  key?: string;
  /** The tree that the set-up, or the last rebuild, saw. */
  tree?: string;
  /** The untracked paths that the set-up made. */
  made: string[];
}

function stampOf(checkout: string): string {
  return join(gitDirOf(checkout) ?? checkout, "TeamworkSetup.json");
}

export function preparationOf(checkout: string): Preparation | undefined {
  return readCache(stampOf(checkout));
}

export function notePreparation(checkout: string, preparation: Preparation): void {
  replaceFile(stampOf(checkout), JSON.stringify(preparation));
}

/** Changes with the set-up command and with any lockfile; with the manifests, where the project has no lockfile. */
export async function setupKey({ settings }: Team, checkout: string): Promise<string> {
  const { Setup, Symlinks } = settings.Worktree;
  const patterns = [...LOCKFILES, ...MANIFESTS].map((name) => `:(glob)**/${name}`);
  const files = Setup === "" ? [] : await gitList(checkout, ["ls-files", "-z", "--stage", "--", ...patterns]);
  const locks = files.filter((entry) => !MANIFESTS.some((name) => entry.endsWith(name)));
  return sha256(JSON.stringify([Setup, Symlinks, locks.length > 0 ? locks : files]));
}

/** Gives a checkout what the user's has beyond its tracked files: submodules, and the linked files. */
export async function furnish(
  { project, settings }: Team,
  checkout: string,
  filling: Filling = "leave",
): Promise<void> {
  await fillSubmodules(project.root, checkout, filling);
  for (const path of settings.Worktree.Symlinks.map((each) => each.replace(/^\.\/|\/+$/g, ""))) {
    const [source, link] = [join(project.root, path), join(checkout, path)];
    if (!existsSync(source) || existsSync(link)) continue;
    // A link made before the project was moved leads nowhere.
    removeFile(link);
    inFolderOf(link, () => symlinkSync(source, link));
    if ((await tryGit(checkout, ["check-ignore", "-q", "--", path])).ok) continue;
    // Git has no ignore file for one worktree alone, and this is the one that is never committed.
    const exclude = join(project.gitDir, "info", "exclude");
    inFolderOf(exclude, () =>
      appendFileSync(exclude, `\n# Linked into worktrees by teamwork\n${ignorePattern(path)}\n`),
    );
  }
}

export function untrackedIn(checkout: string): Promise<string[]> {
  return gitList(checkout, ["ls-files", "-z", "--others", "--directory"]);
}

export function runSetupCommand(session: Session, place: Place, command: string, task?: string): Promise<Run> {
  // Husky's install step would otherwise write the repository's git config, which every checkout shares.
  return runAndRecord(session, { ...place, env: { HUSKY: "0" } }, { purpose: "setup", command, task });
}

/** Runs `Worktree.Setup`, and returns its run if that failed. */
export async function setUp(session: Session, place: Place, key: string, task?: string): Promise<Run | undefined> {
  const { Setup } = session.settings.Worktree;
  if (Setup === "") {
    notePreparation(place.path, { key, tree: place.tree, made: [] });
    return undefined;
  }
  // What an earlier or failed set-up made is still not anybody's work.
  const earlier = preparationOf(place.path)?.made ?? [];
  notePreparation(place.path, { made: earlier });
  const before = new Set((await untrackedIn(place.path)).filter((path) => !earlier.includes(path)));
  const run = await runSetupCommand(session, place, Setup, task);
  const made = (await untrackedIn(place.path)).filter((path) => !before.has(path));
  notePreparation(place.path, run.exit === 0 ? { key, tree: place.tree, made } : { made });
  return run.exit === 0 ? undefined : run;
}

/** Brings a task's worktree up to its lockfiles. The user's own checkout is the user's to set up. */
export async function prepareWorktree(session: Session, place: Place, task: string): Promise<Run | undefined> {
  await furnish(session.team, place.path);
  const key = await setupKey(session.team, place.path);
  return preparationOf(place.path)?.key === key ? undefined : setUp(session, place, key, task);
}
