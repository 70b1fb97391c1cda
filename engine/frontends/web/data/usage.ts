import type { LaneEnd } from "../../../team/lanes/state.ts";
import { type Total, totalOf } from "../../../team/lanes/usage.ts";
import { roleOf } from "../../../team/roster/roles.ts";
import type { LiveTeam } from "../live.ts";
import { capsOf, grandTotal, laneEndings, titleOf, totalsBy, totalsByBrief } from "./history.ts";
import { pageOf, type Query } from "./paging.ts";

const MOST_BARS = 60;
const TASKS_A_PAGE = 25;
const MEASURES = ["usd", "tokens", "ms", "runs"] as const;
const STEP_SECONDS = [1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400];

/** A run counts in the step in which it ended. */
function overTime(live: LiveTeam) {
  const runs = laneEndings(live);
  const [first, last] = [runs[0], runs.at(-1)].map((run) => Date.parse(run?.at ?? "") || 0) as [number, number];
  const stepMs =
    1000 * (STEP_SECONDS.find((seconds) => last - first < seconds * 1000 * (MOST_BARS - 1)) ?? 30 * 86_400);
  const [start, end] = [Math.floor(first / stepMs), Math.floor(last / stepMs)];
  const totals = totalsBy(live, (_, { at }) => Math.floor(Date.parse(at) / stepMs));
  const steps = Array.from({ length: end - start + 1 }, (_, at) => start + at).slice(-MOST_BARS);
  return { stepMs, steps: steps.map((step) => ({ at: step * stepMs, ...(totals.get(step) ?? totalOf([])) })) };
}

/** Every row is there, in pages, so that the rows add up to the total. */
export function usage(live: LiveTeam, query: Query) {
  const total = grandTotal(live);
  const sort = MEASURES.find((each) => each === query.sort) ?? MEASURES.find((each) => total[each] !== null) ?? "ms";
  const rowsOf = (totals: Map<string | number | undefined, Total>) =>
    [...totals]
      .sort(([, a], [, b]) => (b[sort] ?? 0) - (a[sort] ?? 0))
      .map(([name = "none", each]) => ({ name: String(name), ...each }));
  const by = (nameOf: (run: LaneEnd) => string) => rowsOf(totalsBy(live, nameOf));
  return {
    total,
    sort,
    caps: live.cached(capsOf),
    ...overTime(live),
    byBrief: pageOf(rowsOf(totalsByBrief(live)), { page: query.briefs }, (row) => row, TASKS_A_PAGE),
    byRole: pageOf(
      by(({ instance }) => roleOf(instance)),
      {},
      (row) => row,
    ),
    byModel: pageOf(
      by(({ host, model }) => model ?? `(${host})`),
      { page: query.models },
      (row) => row,
    ),
    byTask: pageOf(
      by(({ task, work }) => task ?? `(${work})`),
      query,
      (row) => ({ ...row, title: titleOf(live, row.name) }),
      TASKS_A_PAGE,
    ),
  };
}
