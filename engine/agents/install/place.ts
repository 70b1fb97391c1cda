import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { openTeamAt } from "../../delivery/open-team.ts";
import { folderOf, teamNames } from "../../project/choose-team.ts";
import type { Caller } from "../../project/session.ts";
import { stateFolder, worktreeRoot } from "../../project/worktrees.ts";
import { locateProject, realFolder } from "../../system/git/locate.ts";
import type { ModelHost } from "../../team/models/state.ts";
import { usersFolder } from "../hosts/folders.ts";

/** Where an install goes: one project, or the user's home. */
export interface InstallPlace {
  user: boolean;
  root: string;
  env: NodeJS.ProcessEnv;
}

/** A folder with no repository is a project too, since the skill's first step creates one. */
export function placeOf(caller: Caller, user: boolean): InstallPlace {
  const folder = folderOf(caller);
  const root = user ? homedir() : (locateProject(folder)?.root ?? realFolder(folder));
  return { user, root, env: caller.env };
}

export function hostFolder({ user, root, env }: InstallPlace, host: ModelHost): string {
  return user ? usersFolder(host, env) : join(root, `.${host}`);
}

/** Every host but Claude Code reads `.agents/skills`, so those share one copy. */
export function skillFolder(place: InstallPlace, host: ModelHost): string {
  return resolve(host === "claude" ? hostFolder(place, host) : join(place.root, ".agents"), "skills", "teamwork");
}

export function engineFolder(skill: string): string {
  // Under this name, the project's own linters and test runners pass over it.
  return join(skill, "node_modules", "teamwork");
}

export function programOf(skill: string): string {
  return join(skill, "bin", "teamwork");
}

/** The parents of teams' worktree roots. One root is too narrow, since most teams are made after the install. */
export async function worktreeFolders({ user, root, env }: InstallPlace): Promise<string[]> {
  const project = user || !existsSync(root) ? undefined : locateProject(root);
  const folders = new Set<string>();
  for (const name of project ? teamNames(project) : []) {
    const team = project && (await openTeamAt(project, name));
    if (team?.settings.Worktree.Root) folders.add(dirname(worktreeRoot(team)));
    team?.close();
  }
  return folders.size > 0 ? [...folders] : [stateFolder(env)];
}
