import { type TeamPaths, teamPaths, teamsFolder } from "../../project/paths.ts";
import { listNames, readCache } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import type { Project } from "../../system/git/locate.ts";
import { hostSessions } from "../../system/process/under-host.ts";

/** All that is kept of a host's conversation: ids and times, and never a command, a path or a word that was said. */
export interface Notes {
  /** The instances that it has taken up, the latest last. None once it has left. */
  agents: string[];
  /** The latest tasks that it has submitted. */
  submitted?: string[];
  promptedAt?: string;
  editedAt?: string;
  renewedAt?: string;
  /** It ended its turn, and has done nothing since. */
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

function folderOf(paths: TeamPaths): string {
  return `${paths.runtime}/Conversations`;
}

export function readNotes(paths: TeamPaths, key: string): Notes | undefined {
  return readCache(`${folderOf(paths)}/${key}.json`);
}

export function keysIn(paths: TeamPaths): string[] {
  return listNames(folderOf(paths)).flatMap((name) => (name.endsWith(".json") ? name.slice(0, -5) : []));
}

/**
 * The conversations that the host's session variables name. A subagent inherits its parent's variable, so a session
 * that has subagents is left out: only the hook can tell them apart.
 */
export function conversationsOf(paths: TeamPaths, env: NodeJS.ProcessEnv): string[] {
  const keys = env.TEAMWORK_AGENT ? [] : hostSessions(env).map((session) => keyOf(session));
  const known = keys.length > 0 ? keysIn(paths) : [];
  return keys.filter((key) => !known.some((other) => other.startsWith(`${key}+`)));
}

export function findConversation(project: Project, key: string): Conversation | undefined {
  for (const team of listNames(teamsFolder(project))) {
    const notes = readNotes(teamPaths(project, team), key);
    if (notes?.agents.length) return { project, team, key, notes };
  }
  return undefined;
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

/** Since when each instance has waited on a permission prompt. One that has written a record since is past it. */
export function permissionPrompts(paths: TeamPaths, activity: Record<string, string>): Map<string, string> {
  const prompts = new Map<string, string>();
  for (const notes of keysIn(paths).map((key) => readNotes(paths, key))) {
    if (!notes?.promptedAt || notes.agents.length === 0) continue;
    const agent = mainAgent(notes);
    if (notes.promptedAt > (activity[agent] ?? "")) prompts.set(agent, notes.promptedAt);
  }
  return prompts;
}
