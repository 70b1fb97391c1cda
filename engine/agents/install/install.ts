import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { cannotAnswer, nothingToDo } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { listNames } from "../../system/files/read.ts";
import { isInside } from "../../system/git/locate.ts";
import { HOSTS, type ModelHost } from "../../team/models/state.ts";
import type { Setting } from "./entry.ts";
import { engineFolder, type InstallPlace, placeOf, skillFolder, worktreeFolders } from "./place.ts";
import { type InstallChange, type InstallGoal, planFor } from "./plan.ts";
import { filesMade, readReceipt } from "./receipt.ts";
import { skillFiles } from "./skill-files.ts";
import { type Fetched, fetchSource, mirrorOf, ownSource, type Source, type Upstream } from "./source.ts";
import { WIRING } from "./wiring.ts";

/** One copy of the skill, and what was or would be done to it. */
export interface SkillCopy {
  skill: string;
  hosts: ModelHost[];
  changes: InstallChange[];
}

const hasRules = (entries: readonly Setting[]): boolean =>
  entries.some(({ keys }) => keys.join() === "permissions,allow");

async function goalFor(
  place: InstallPlace,
  skill: string,
  hosts: ModelHost[],
  from: Source,
  { files = skillFiles(from.source, skill), allow = false } = {},
): Promise<InstallGoal> {
  const { entries = [] } = readReceipt(skill) ?? {};
  const site = {
    ...place,
    source: from.source,
    skill,
    allow: allow || hasRules(entries),
    made: filesMade(skill, entries),
  };
  const worktrees = hosts.length > 0 ? await worktreeFolders(place) : [];
  const wirings = hosts.map((host) => WIRING[host]({ ...site, worktrees }));
  return {
    ...{ ...from, skill, hosts, user: place.user, root: place.root, folders: worktrees },
    files: new Map([...files, ...wirings.flatMap((wiring) => wiring.files)]),
    entries: wirings.flatMap((wiring) => wiring.entries),
  };
}

function applyGoal(goal: InstallGoal, dryRun: boolean): SkillCopy {
  const { changes, apply } = planFor(goal, readReceipt(goal.skill));
  if (!dryRun) apply();
  return { skill: goal.skill, hosts: goal.hosts, changes };
}

export async function install(
  place: InstallPlace,
  host: ModelHost,
  dryRun: boolean,
  allow: boolean,
): Promise<SkillCopy & { allowed: boolean }> {
  const skill = skillFolder(place, host);
  const hosts = [...new Set([...(readReceipt(skill)?.hosts ?? []), host])];
  const goal = await goalFor(place, skill, hosts, ownSource(), { allow });
  return { ...applyGoal(goal, dryRun), allowed: hasRules(goal.entries) };
}

/** Without a host, all of them. The skill itself goes with the last host that shares it. */
export async function uninstall(
  place: InstallPlace,
  host: ModelHost | undefined,
  dryRun: boolean,
): Promise<SkillCopy[]> {
  const leaving = host ? [host] : HOSTS;
  const copies: SkillCopy[] = [];
  for (const skill of new Set(leaving.map((each) => skillFolder(place, each)))) {
    const receipt = readReceipt(skill);
    if (!receipt || (host && !receipt.hosts.includes(host))) continue;
    const staying = receipt.hosts.filter((each) => !leaving.includes(each));
    const goal = await goalFor(
      place,
      skill,
      staying,
      { source: receipt.source, mirror: receipt.mirror },
      { files: new Map() },
    );
    copies.push(applyGoal({ ...goal, leaves: (path) => staying.length > 0 && isInside(skill, path) }, dryRun));
  }
  if (copies.length > 0) return copies;
  throw nothingToDo(
    "not-installed",
    `teamwork is not installed${host ? ` for ${host}` : ""} in ${place.root}.`,
    place.user ? "Leave out --user for a project's copy." : "Add --user for a copy in your home folder.",
  );
}

function installedCopies(caller: Caller, userOnly: boolean): [string, InstallPlace][] {
  const places = [...(userOnly ? [] : [placeOf(caller, false)]), placeOf(caller, true)];
  const all = new Map(places.flatMap((place) => HOSTS.map((host) => [skillFolder(place, host), place] as const)));
  const found = [...all].filter(([skill]) => readReceipt(skill));
  if (found.length > 0) return found;
  throw cannotAnswer(
    "not-installed",
    `There is no installed copy in ${places.map(({ root }) => root).join(" or ")}.`,
    "Run `teamwork install <host>`, or name a copy with --dest.",
  );
}

/** A folder that is new or empty gets the skill alone, for a host that `install` does not know. */
function namedCopy(caller: Caller, dest: string): [string, InstallPlace] {
  const skill = resolve(caller.cwd, dest);
  const receipt = readReceipt(skill);
  const { user = false, hosts = [] } = receipt ?? {};
  const isOurs = receipt !== undefined || existsSync(engineFolder(skill));
  if (!isOurs && listNames(skill).length > 0) {
    const hint = `Name the skill's own folder, such as ${join(skill, "teamwork")}.`;
    throw cannotAnswer("not-a-copy", `${skill} holds other files, and no copy of teamwork.`, hint);
  }
  const root = user ? homedir() : hosts.length > 0 ? resolve(skill, "../../..") : skill;
  return [skill, { user, root, env: caller.env }];
}

interface Refresh extends Upstream {
  dest?: string;
  user?: boolean;
  /** The repository to keep a mirror of. */
  repo?: string;
}

export async function refresh(caller: Caller, asked: Refresh): Promise<Fetched & { copies: SkillCopy[] }> {
  const { dest, user = false, repo, branch, checkOnly } = asked;
  const targets = dest === undefined ? installedCopies(caller, user) : [namedCopy(caller, dest)];
  const local = repo !== undefined && existsSync(resolve(caller.cwd, repo)) ? resolve(caller.cwd, repo) : repo;
  const from = local === undefined ? ownSource() : mirrorOf({ repo: local, branch }, caller.env);
  const fetched = await fetchSource(from, asked);
  const copies: SkillCopy[] = [];
  for (const [skill, place] of fetched.behind && !existsSync(from.source) ? [] : targets) {
    const hosts = readReceipt(skill)?.hosts ?? [];
    const copy = applyGoal(await goalFor(place, skill, hosts, from), checkOnly);
    // A setting that was always the user's is not drift, or `--check` could never pass.
    copies.push({ ...copy, changes: copy.changes.filter(({ action }) => action !== "skip") });
  }
  return { ...fetched, copies };
}
