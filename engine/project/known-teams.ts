import { existsSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../digest.ts";
import { listNames, readCache } from "../system/files/read.ts";
import { bestEffort, removeFile, replaceFile } from "../system/files/write.ts";
import { locateProject } from "../system/git/locate.ts";
import { short } from "../text.ts";
import { teamNames } from "./choose-team.ts";
import type { Team } from "./team.ts";
import { stateFolder } from "./worktrees.ts";

/** The projects in which this user has made, run or looked at a team, so that one board can show them all. */

export interface KnownTeam {
  id: string;
  root: string;
  name: string;
}

type Located = Pick<Team, "project" | "name">;

const folderOf = (env: NodeJS.ProcessEnv): string => join(stateFolder(env), "Projects");
const fileOf = (root: string, env: NodeJS.ProcessEnv): string => join(folderOf(env), `${short(sha256(root))}.json`);

export function knownAs({ project: { root }, name }: Located): KnownTeam {
  return { id: `${name}-${short(sha256(root))}`, root, name };
}

export function noteTeam({ project: { root } }: Located, env: NodeJS.ProcessEnv): void {
  bestEffort(() => replaceFile(fileOf(root, env), JSON.stringify({ root })));
}

export function forgetProject(root: string, env: NodeJS.ProcessEnv): void {
  removeFile(fileOf(root, env));
}

/** A project that is away, as on a disk that is not mounted, is left out and not forgotten. */
export function knownTeams(env: NodeJS.ProcessEnv): KnownTeam[] {
  const teams: KnownTeam[] = [];
  for (const file of listNames(folderOf(env)))
    bestEffort(() => {
      const root = readCache<{ root?: string }>(join(folderOf(env), file))?.root;
      const project = root && existsSync(root) ? locateProject(root) : undefined;
      if (project && project.root === root) teams.push(...teamNames(project).map((name) => knownAs({ project, name })));
    });
  return teams.sort((a, b) => a.id.localeCompare(b.id));
}
