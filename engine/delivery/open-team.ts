import { cannotAnswer } from "../failure.ts";
import { storeNamedIn } from "../project/attachment.ts";
import { chooseTeam, folderOf, teamNamedBy } from "../project/choose-team.ts";
import type { Caller } from "../project/session.ts";
import { type GitUpkeep, Team } from "../project/team.ts";
import { locateProject, type Project } from "../system/git/locate.ts";
import { requireRunStands } from "../team/shared/machines.ts";

/** Which team the caller means, without reading its ledger. */
export function findTeam(caller: Caller): { project: Project; name: string } {
  const folder = folderOf(caller);
  const project = locateProject(folder);
  if (!project)
    throw cannotAnswer("no-team", `${folder} is not in a git repository, so it has no team.`, "Run `teamwork init`.");
  return { project, name: chooseTeam(project, teamNamedBy(caller), storeNamedIn(caller.env) ? "join" : "init") };
}

const UPKEEP: GitUpkeep = {
  settleLandings: async (team) => (await import("./landing/settle.ts")).settleLandings(team),
  follow: async (team, isDue) => (await import("./shared/follow.ts")).tryToFollow(team, isDue),
};

export function openTeamAt(project: Project, name: string, env = process.env, { moving = false } = {}): Promise<Team> {
  return Team.open(project, name, env, UPKEEP, moving);
}

export async function openTeam(caller: Caller): Promise<Team> {
  const { project, name } = findTeam(caller);
  const team = await openTeamAt(project, name, caller.env);
  try {
    // Every write checks again. Here it spares a lane that was given up the hints about its missing worktree.
    if (team.machine?.lane) requireRunStands(team.state, team.machine.lane, team.machine.name);
  } catch (error) {
    team.close();
    throw error;
  }
  const trouble = team.machine && (await import("../project/shared/followed.ts")).followed(team).trouble;
  if (trouble) caller.warn?.(`This clone's git may be behind the team. ${trouble.text}`);
  return team;
}

/** Closes the team once `use` has ended, however it ends. */
export async function withTeam<T>(opening: Promise<Team>, use: (team: Team) => T | Promise<T>): Promise<T> {
  const team = await opening;
  try {
    return await use(team);
  } finally {
    team.close();
  }
}
