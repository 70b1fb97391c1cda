import type { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { realPath } from "../../system/files/read.ts";
import { isInside } from "../../system/git/locate.ts";
import type { Signs } from "../../team/review/claims.ts";
import { isOwnWorktree } from "../../team/tasks/task.ts";
import { conversationsOf, note, readNotes } from "./conversations.ts";

const MOST_SUBMITTED = 50;

export function noteSubmitted({ team, caller }: Session, task: string): void {
  for (const key of conversationsOf(team.paths, caller)) {
    const notes = readNotes(team.paths, key) ?? { agents: [] };
    const submitted = [...new Set([...(notes.submitted ?? []), task])].slice(-MOST_SUBMITTED);
    note({ project: team.project, team: team.name, key, notes }, { submitted });
  }
}

/** What shows who is calling. A supervisor's lane needs no sign, since it cannot take another name. */
export function signsOf(session: Session): Signs {
  const { team, caller } = session;
  const notes = conversationsOf(team.paths, caller).flatMap((key) => readNotes(team.paths, key) ?? []);
  // `--project` does not take a caller out of the folder that it is in.
  const folders = caller.env.TEAMWORK_AGENT ? [] : [team.project.checkout, realPath(caller.cwd)];
  const [here] =
    Object.entries(session.state.worktrees).find(
      ([id, path]) => isOwnWorktree(path, id) && folders.some((folder) => isInside(expandHome(path), folder)),
    ) ?? [];
  return {
    worktreeOf: here,
    workedAs: notes.flatMap(({ agents }) => agents),
    submitted: notes.flatMap(({ submitted = [] }) => submitted),
  };
}
