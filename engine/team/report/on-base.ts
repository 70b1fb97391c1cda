import { oneLine, short, some } from "../../text.ts";
import { isRunnerSettings, isTestFile } from "../bar/files.ts";
import type { TeamState } from "../state.ts";
import { closedTasks } from "../tasks/lookup.ts";
import type { LoweredBar } from "./lowered.ts";

export interface BaseCommit {
  commit: string;
  message: string;
  /** The approvals that its trailers name. */
  cites: string[];
  /** It brought a brief's branch up to date, so its changes are not the team's. */
  isUpdate?: boolean;
  /** Blobs; all zeros for a file that is not there. */
  files: { path: string; before: string; after: string }[];
}

/** `commits` are the base's since the work began, oldest first. */
export function loweredOnBase(state: TeamState, commits: readonly BaseCommit[]): LoweredBar[] {
  const landings = new Map(
    closedTasks(state).flatMap(({ event }) => (event.approval ? [[event.approval.hash, event] as const] : [])),
  );
  const landingOf = ({ cites }: Pick<BaseCommit, "cites">) => cites.map((hash) => landings.get(hash)).find(Boolean);
  const latest = new Map(commits.flatMap(({ files }) => files.map(({ path, after }) => [path, after] as const)));
  // From the newest back, so that a revert that was itself reverted undoes nothing.
  const reverted = new Set<string>();
  for (const { commit, message } of commits.toReversed())
    for (const [, undone = ""] of reverted.has(commit) ? [] : message.matchAll(/This reverts commit (\w+)/g))
      reverted.add(undone);

  return commits.flatMap(({ commit, message, cites, files, isUpdate }): LoweredBar | LoweredBar[] => {
    if (isUpdate) return [];
    const landing = landingOf({ cites });
    if (landing?.reverts) return [];
    if (landing) {
      const isThere = files.every(({ path, after }) => latest.get(path) === after);
      const isUndone =
        state.landed.reverted.includes(landing.task) ||
        (!isThere && (reverted.has(commit) || files.every(({ path, before }) => latest.get(path) === before)));
      if (!isUndone) return [];
      const last = commits.findLast((each) => each.files.some(({ path }) => path === files[0]?.path));
      const undoing = state.landed.reverted.includes(landing.task) ? undefined : last && landingOf(last);
      const undoneBy = undoing && !undoing.reverts && !reverted.has(commit) ? undoing.task : undefined;
      const what = `The landing of ${landing.task} (${oneLine(landing.title, 80)}) was ${undoneBy ? `undone by ${undoneBy}` : "reverted"}, and is not delivered`;
      return { kind: "reverted", subject: landing.task, message: what, ...(undoneBy && { undoneBy }) };
    }
    const tests = files.flatMap(({ path, before }) =>
      /[^0]/.test(before) && (isTestFile(path) || isRunnerSettings(path)) ? path : [],
    );
    const what = `The commit ${short(commit)} (${oneLine(message.split("\n", 1)[0] ?? "", 80)}), which no task landed, changed ${some(tests)}`;
    return tests.length > 0 ? { kind: "tests", subject: short(commit), message: what } : [];
  });
}
