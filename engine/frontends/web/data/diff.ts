import { changesBetween, type FileChange, type FileMove, movesBetween } from "../../../system/git/changes.ts";
import { isRunnerSettings, isTestCase, isTestFile } from "../../../team/bar/files.ts";
import { findTask } from "../../../team/tasks/lookup.ts";
import type { Submission } from "../../../team/tasks/task.ts";
import type { LiveTeam } from "../live.ts";
import { Recent } from "../recent.ts";
import type { Query } from "./paging.ts";
import { briefRanges, type Range, rangeBetween, taskRange } from "./ranges.ts";

const MOST_FILES = 3000;

const counted = new Recent<Promise<[FileChange[], FileMove[]]>>(400);

type ShownChange = FileChange & { was?: string };

/** A file that moved is one change, where both of its paths are the range's. */
async function changesIn(root: string, { from, to, paths }: Range): Promise<ShownChange[]> {
  const [changes, allMoves] = await counted.get(`${root} ${from} ${to}`, () =>
    Promise.all([changesBetween(root, from, to), movesBetween(root, from, to)]),
  );
  const only = paths && new Set(paths);
  const isShown = (path: string): boolean => only?.has(path) ?? true;
  const moves = allMoves.filter(({ was, path }) => isShown(was) && isShown(path));
  const moved = new Set(moves.flatMap(({ was, path }) => [was, path]));
  return [
    ...changes.filter(({ path }) => isShown(path) && !moved.has(path)),
    ...moves.map((move) => ({ ...move, kind: "changed" as const })),
  ];
}

async function filesOf(root: string, ranges: readonly Range[], bar: Submission["bar"]) {
  const flags = new Map(bar?.changes.map(({ path, what, how }) => [path, `${what} ${how}`]));
  const isBar = (path: string): boolean => flags.has(path) || isTestFile(path) || isRunnerSettings(path);
  const files: (ShownChange & { range: number; isTest?: boolean; flag?: string })[] = [];
  for (const [range, each] of ranges.entries()) {
    for (const change of await changesIn(root, each)) {
      const { path, was = path } = change;
      // A test that is moved to where it is none has been deleted.
      const flag = flags.get(path) ?? (isTestCase(was) && isTestCase(path) ? undefined : flags.get(was));
      files.push({ ...change, range, isTest: isBar(path) || isBar(was) || undefined, flag });
    }
  }
  // Tests come first, so that a list that is cut hides none.
  files.sort(
    (a, b) => Number(b.isTest ?? 0) - Number(a.isTest ?? 0) || Number(a.path > b.path) - Number(a.path < b.path),
  );
  return {
    ranges: ranges.map(({ from, to }) => ({ from, to })),
    files: files.slice(0, MOST_FILES),
    total: files.length,
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
  };
}

/** Of a `brief`; or of a task: as it stands, in one `round`, or in that round `since` the one before. */
export async function diff(live: LiveTeam, { id = "", brief, round, since }: Query) {
  const { state, team } = live.session;
  const { root } = team.project;
  if (brief)
    return {
      ...(await filesOf(root, await briefRanges(live, Number(brief) || 0), undefined)),
      rounds: [],
      lowerings: [],
    };
  const task = findTask(state, id);
  const all = state.past(id).flatMap(({ event }) => (event.type === "task.submitted" ? event : []));
  const [asked, before] = [all[Number(round) - 1], all[Number(round) - 2]];
  const ranges = asked
    ? await rangeBetween(root, since && before?.from === asked.from ? before?.commit : asked.from, asked.commit)
    : await taskRange(live.session, task, all.at(-1));
  const { bar } = asked ?? task.submission ?? {};
  return {
    ...(await filesOf(root, ranges, bar)),
    // Two rounds that were cut from different commits differ by other tasks' work as well.
    rounds: all.flatMap(({ commit, from }, at) =>
      commit ? { number: at + 1, isComparable: from === all[at - 1]?.from } : [],
    ),
    lowerings: bar?.lowerings.map(({ check, why }) => `${check}: ${why}`) ?? [],
  };
}
