import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { symlinksOf } from "../project/symlinks.ts";
import type { Team } from "../project/team.ts";
import { boardFolder } from "../project/worktrees.ts";
import { expandHome } from "../system/files/home.ts";
import { readText } from "../system/files/read.ts";
import { hooksFolder } from "../system/git/commit.ts";
import { tryGit } from "../system/git/git.ts";
import { isInside } from "../system/git/locate.ts";
import { LEDGER_TRAILER } from "../system/git/trailers.ts";
import { packageFile } from "../system/package.ts";
import { type GitConfig, gitConfigOf } from "./git-config.ts";
import { borrowedFolders } from "./private-git.ts";
import { SYSTEM_SECRETS, toolchainPaths, withRealPaths } from "./toolchains.ts";

/** What every box of a team has of the machine. It is settled at the start, so that nothing that lands can widen it. */
export interface Surroundings {
  readable: string[];
  hidden: string[];
  gitConfig: GitConfig;
  /** The project's own package-manager settings. */
  projectSettings: string[];
}

const OWN_PACKAGE = ["dist", "roles", "templates", "references", "package.json"];
const PROJECT_SETTINGS = [".npmrc", ".yarnrc", ".cargo/config.toml"];

export function userPath(typed: string): string {
  return expandHome(typed.replace(/^~(?=\/)/, homedir())).replace(/(?<=.)\/+$/, "");
}

/** Husky's hooks call scripts in the folder above theirs. */
async function hooksOf({ project }: Team): Promise<string> {
  const folder = await hooksFolder(project);
  const inProject = isInside(project.root, folder) && !isInside(project.gitDir, folder);
  return inProject ? join(project.root, relative(project.root, folder).split("/")[0] || ".git/hooks") : folder;
}

/** A file that a landing changed last holds a lane's choice of registry, not the user's. */
async function usersSettings({ project, base }: Team, name: string): Promise<string[]> {
  const text = readText(join(project.root, name));
  if (text === undefined) return [];
  const last = await tryGit(project.root, ["log", "-1", "--format=%B", `refs/heads/${base.name}`, "--", name]);
  return last.stdout.includes(`${LEDGER_TRAILER}:`) ? [] : [text];
}

export async function surroundingsOf(team: Team, env: NodeJS.ProcessEnv, checkouts: string): Promise<Surroundings> {
  const { project, paths } = team;
  const [gitConfig, hooks, linked, ...projectSettings] = await Promise.all([
    gitConfigOf(project.root, env),
    hooksOf(team),
    symlinksOf(team),
    ...PROJECT_SETTINGS.map((name) => usersSettings(team, name)),
  ]);
  const venvs = [".venv", "venv"].filter((name) => existsSync(join(project.root, name, "bin", "python")));
  const ofProject = [...venvs, ...linked.paths].map((path) => userPath(join(project.root, path)));
  const tools = toolchainPaths(env, project.root);
  // A project that lies among the system's software has the user's other projects beside it.
  const beside = dirname(dirname(project.root)) === "/" ? [] : [dirname(project.root)];
  return {
    readable: [
      ...tools,
      ...withRealPaths([
        ...OWN_PACKAGE.map((name) => packageFile(name)),
        ...[...borrowedFolders(project), ...gitConfig.readable, ...(hooks === "/dev/null" ? [] : [hooks])],
        ...[...ofProject, join(paths.tree, "Agents"), join(paths.tree, "Roles")],
      ]),
    ],
    hidden: withRealPaths([
      ...[homedir(), project.root, project.gitDir, join(project.gitDir, "Teamwork"), checkouts, ...SYSTEM_SECRETS],
      boardFolder(env),
      ...beside.filter((folder) => tools.some((tool) => tool !== folder && isInside(tool, folder))),
    ]).filter((path) => path !== "/"),
    gitConfig,
    projectSettings: projectSettings.flat(),
  };
}
