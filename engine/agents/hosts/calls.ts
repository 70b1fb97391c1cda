import { sha256 } from "../../digest.ts";
import { folderOf } from "../../project/choose-team.ts";
import { teamsFolder } from "../../project/paths.ts";
import type { Caller } from "../../project/session.ts";
import { listNames } from "../../system/files/read.ts";
import { locateProject } from "../../system/git/locate.ts";
import { allConversations, laneOf, note } from "./conversations.ts";

/**
 * A subagent's commands get the same environment as its parent's. Only the hook is told who gives one, so it notes marks
 * of the call, by which the command finds its conversation.
 */

const markOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 16);

/** From the most exact to the least, since the shell may yet expand a word or change the folder. */
export function marksOfCommand(args: readonly string[], cwd: string): string[] {
  const verbs = args.slice(0, 2).filter((word) => /^[a-z-]+$/.test(word));
  return [markOf(args, cwd), markOf(args), markOf(verbs.join(" "))];
}

/** As the command itself looks for them: its second word may be one that the hook could not read. */
export function marksToFind(args: readonly string[], cwd: string): string[] {
  return [...marksOfCommand(args, cwd), markOf(args[0])];
}

export const marksOfToolCall = (id: string): string[] => [markOf(id)];

/** The conversations that may be making this call: one, unless several give the same command at once. */
export function whoCalls(caller: Caller, marks: readonly string[], session?: string): Caller["madeBy"] {
  const project = caller.env.TEAMWORK_AGENT ? undefined : locateProject(folderOf(caller));
  const known = project
    ? listNames(teamsFolder(project)).flatMap((team) => allConversations(project, team, session))
    : [];
  const found = marks
    .map((mark) => known.filter(({ notes }) => notes.calling?.includes(mark)))
    .find(({ length }) => length > 0);
  // No hook says that a prompt was answered, but the command has started.
  if (found?.[0] && found.length === 1) note(found[0], { promptedAt: undefined });
  return found?.map((each) => ({ key: each.key, team: each.team, lane: laneOf(each) }));
}
