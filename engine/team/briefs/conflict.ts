import { lines, short, shownWord, some } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { decideTroubleTask } from "../tasks/add.ts";
import { decideDropped } from "../tasks/change.ts";
import { taskAbout } from "../tasks/lookup.ts";
import type { Turn } from "../turn.ts";

export const CONFLICT = "conflict";

/** A brief's branch cannot take in `commit`, of the branch `source`, without someone's judgement. */
export function decideConflict(turn: Turn, source: string, commit: string, paths: string[]): TeamEvent[] {
  return decideTroubleTask(turn, {
    role: "developer",
    priority: "P0",
    trouble: CONFLICT,
    key: `merge:${turn.base}:${commit}`,
    merges: { commit, paths: paths.slice(0, 500) },
    title: `Merge ${source} into ${turn.base}`,
    body: lines(
      `${source} has moved on to ${short(commit)}, and conflicts with ${turn.base} in ${some(paths, 20)}.`,
      "Your worktree starts from that merge, committed with its conflict markers. Edit those files so that what both sides",
      `meant still holds, and commit as usual. \`git log -p ${shownWord(turn.base)}..${short(commit)}\` shows the other side.`,
    ),
  });
}

/** After a force-push by a person: the landings that it took out are theirs to answer for, and the old commit is not to be merged. */
export function decideRewritten(
  turn: Turn,
  { source, was, theirs }: { source: string; was: string; theirs: string },
  missing: readonly { task: string }[],
): TeamEvent[] {
  const reason = `${source} was rewritten.`;
  const conflict = taskAbout(turn, CONFLICT);
  return [
    ...(conflict?.merges?.commit === was ? decideDropped(turn, conflict.id, reason) : []),
    ...missing.map(({ task }): TeamEvent => ({ type: "landing.waived", task, reason })),
    { type: "pull.pushed", base: turn.base, commit: theirs },
  ];
}
