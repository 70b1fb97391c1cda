import { isOwnWorktree } from "../../delivery/branches/worktree.ts";
import type { Session } from "../../project/session.ts";
import type { Signs } from "../../team/review/claims.ts";
import { conversationsOf, note, readNotes } from "./conversations.ts";

const MOST_SUBMITTED = 50;

export function noteSubmitted({ team, caller }: Session, task: string): void {
  for (const key of conversationsOf(team.paths, caller.env)) {
    const notes = readNotes(team.paths, key) ?? { agents: [] };
    const submitted = [...new Set([...(notes.submitted ?? []), task])].slice(-MOST_SUBMITTED);
    note({ project: team.project, team: team.name, key, notes }, { submitted });
  }
}

/** What shows who is calling. A supervisor's lane needs no sign, since it cannot take another name. */
export function signsOf(session: Session): Signs {
  const { team, caller } = session;
  const notes = conversationsOf(team.paths, caller.env).flatMap((key) => readNotes(team.paths, key) ?? []);
  const here = caller.env.TEAMWORK_AGENT ? undefined : session.taskHere()?.id;
  return {
    worktreeOf: here && isOwnWorktree(team.project.checkout, here) ? here : undefined,
    workedAs: notes.flatMap(({ agents }) => agents),
    submitted: notes.flatMap(({ submitted = [] }) => submitted),
  };
}
