import { type TeamPaths, teamPaths, teamsFolder } from "../../project/paths.ts";
import type { Caller } from "../../project/session.ts";
import { listNames, readCache } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import type { Project } from "../../system/git/locate.ts";
import { hostSessions } from "../../system/process/under-host.ts";

/** All that is kept of a host's conversation: ids, digests and times, and never a command, a path or a word that was said. */
interface Notes {
  /** The instances that it has taken up, the latest last. None once it has left. */
  agents: string[];
  /** The latest tasks that it has submitted. */
  submitted?: string[];
  promptedAt?: string;
  editedAt?: string;
  renewedAt?: string;
  /** Marks of the `teamwork` calls that it is making now. */
  calling?: string[];
  /** Its host's process, by which a hook sees that the host was killed. */
  host?: number;
  /** It left because the team had reached STOP, and comes back with more work. */
  leftAtStop?: boolean;
  /** It ended its turn, or its host ended, and it has done nothing since. */
  stoppedAt?: string;
  /** How often it has been held while things stood as this digest says. */
  held?: { digest: string; tries: number };
}

export interface Conversation {
  project: Project;
  team: string;
  key: string;
  notes: Notes;
}

/** A subagent shares its parent's session id, so its key goes on from its parent's. */
export function keyOf(session: string, subagent?: string): string {
  const safe = (id: string): string => id.replace(/[^\w-]/g, "_").slice(0, 100);
  return subagent === undefined ? safe(session) : `${safe(session)}+${safe(subagent)}`;
}

const isSubagent = (key: string): boolean => key.includes("+");

function folderOf(paths: TeamPaths): string {
  return `${paths.runtime}/Conversations`;
}

export function readNotes(paths: TeamPaths, key: string): Notes | undefined {
  return readCache(`${folderOf(paths)}/${key}.json`);
}

function keysIn(paths: TeamPaths): string[] {
  return listNames(folderOf(paths)).flatMap((name) => (name.endsWith(".json") ? name.slice(0, -5) : []));
}

/**
 * The conversations that the host's session variables name. A subagent inherits its parent's variable, so a session
 * that has subagents is left out, unless the hook has seen which of them makes this call.
 */
export function conversationsOf(paths: TeamPaths, { env, madeBy }: Pick<Caller, "env" | "madeBy">): string[] {
  if (madeBy?.length === 1) return madeBy.map(({ key }) => key);
  const keys = env.TEAMWORK_AGENT ? [] : hostSessions(env).map((session) => keyOf(session));
  const known = keys.length > 0 ? keysIn(paths) : [];
  return keys.filter((key) => !known.some((other) => other.startsWith(`${key}+`)));
}

export function findConversation(
  project: Project,
  key: string,
  wanted = (notes: Notes): boolean => notes.agents.length > 0,
): Conversation | undefined {
  for (const team of listNames(teamsFolder(project))) {
    const notes = readNotes(teamPaths(project, team), key);
    if (notes && wanted(notes)) return { project, team, key, notes };
  }
  return undefined;
}

/** Those of one team, whether they have joined or not. With `session`, only that one and its subagents. */
export function allConversations(project: Project, team: string, session?: string): Conversation[] {
  const paths = teamPaths(project, team);
  return keysIn(paths)
    .filter((key) => session === undefined || key.split("+")[0] === keyOf(session))
    .flatMap((key) => {
      const notes = readNotes(paths, key);
      return notes ? { project, team, key, notes } : [];
    });
}

/** A subagent that has joined as a lane is that instance for as long as it lives. */
export function laneOf({ key, notes }: Pick<Conversation, "key" | "notes">): string | undefined {
  return isSubagent(key) && !notes.agents.includes("ceo") ? notes.agents[0] : undefined;
}

export function note(conversation: Conversation, changes: Partial<Notes>): void {
  const { project, team, key, notes } = conversation;
  conversation.notes = { ...notes, ...changes };
  const text = JSON.stringify(conversation.notes);
  if (text !== JSON.stringify(notes))
    bestEffort(() => replaceFile(`${folderOf(teamPaths(project, team))}/${key}.json`, text));
}

/** Who a conversation is, above all: one that leads stays the CEO while it takes other roles in turn. */
export function mainAgent({ agents }: Notes): string {
  return agents.includes("ceo") ? "ceo" : (agents.at(-1) ?? "ceo");
}
