import type { LaneEnd } from "../../../team/lanes/state.ts";
import { totalOf } from "../../../team/lanes/usage.ts";
import { roleOf } from "../../../team/roster/roles.ts";
import type { LiveTeam } from "../live.ts";
import { grandTotal, laneEndings, titleOf, totalsBy } from "./history.ts";

const MOST_BARS = 60;
const MOST_ROWS = 15;
const STEP_SECONDS = [1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400];

/** A run counts in the step in which it ended. */
function overTime(live: LiveTeam) {
  const runs = laneEndings(live);
  const [first, last] = [runs[0], runs.at(-1)].map((run) => Date.parse(run?.at ?? "") || 0) as [number, number];
  const stepMs =
    1000 * (STEP_SECONDS.find((seconds) => last - first < seconds * 1000 * (MOST_BARS - 1)) ?? 30 * 86_400);
  const [start, end] = [Math.floor(first / stepMs), Math.floor(last / stepMs)];
  const totals = totalsBy(live, (_, at) => Math.floor(Date.parse(at) / stepMs));
  const steps = Array.from({ length: end - start + 1 }, (_, at) => start + at).slice(-MOST_BARS);
  return { stepMs, steps: steps.map((step) => ({ at: step * stepMs, ...(totals.get(step) ?? totalOf([])) })) };
}

export function usage(live: LiveTeam) {
  const longest = (nameOf: (run: LaneEnd) => string) =>
    [...totalsBy(live, nameOf)]
      .sort(([, a], [, b]) => b.ms - a.ms)
      .slice(0, MOST_ROWS)
      .map(([name, total]) => ({ name, ...total }));
  return {
    total: grandTotal(live),
    ...overTime(live),
    byRole: longest(({ instance }) => roleOf(instance)),
    byModel: longest(({ host, model }) => model ?? `(${host})`),
    byTask: longest(({ task, work }) => task ?? `(${work})`).map((row) => ({ ...row, title: titleOf(live, row.name) })),
  };
}
