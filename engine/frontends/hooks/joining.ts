import { conversationsOf, findConversation, laneOf, note, readNotes } from "../../agents/hosts/conversations.ts";
import { findTeam, openTeam, withTeam } from "../../delivery/open-team.ts";
import { teamPaths } from "../../project/paths.ts";
import { type Caller, Session } from "../../project/session.ts";
import { hostSessions } from "../../system/process/under-host.ts";
import { findInstance } from "../../team/roster/names.ts";

/** Joins a conversation to a team, leaving any other. Without a name, it joins as whoever the command would act as. */
export async function join(caller: Caller, key: string, name: string | undefined): Promise<void> {
  return withTeam(openTeam(caller), (team) => {
    const agent = name === undefined ? new Session(team, caller).by : findInstance(team.state.roster, name);
    const before = findConversation(team.project, key);
    if (before && before.team !== team.name) note(before, { agents: [] });
    const notes = readNotes(team.paths, key) ?? { agents: [] };
    if (laneOf({ key, notes })) return;
    const agents = [...notes.agents.filter((each) => each !== agent), agent];
    note(
      { project: team.project, team: team.name, key, notes },
      { agents, stoppedAt: undefined, leftAtStop: undefined },
    );
  });
}

function keysByVariable(caller: Caller): string[] {
  if (hostSessions(caller.env).length === 0) return [];
  const { project, name } = findTeam(caller);
  return conversationsOf(teamPaths(project, name), caller);
}

export async function joinByVariable(caller: Caller, name: string | undefined): Promise<void> {
  for (const key of keysByVariable(caller)) await join(caller, key, name);
}

export function leaveByVariable(caller: Caller): void {
  for (const key of keysByVariable(caller)) {
    const conversation = findConversation(findTeam(caller).project, key);
    if (conversation && !laneOf(conversation)) note(conversation, { agents: [] });
  }
}
