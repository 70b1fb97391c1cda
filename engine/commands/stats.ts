import { join } from "node:path";
import { foldLedger } from "../ledger/fold.ts";
import { type Spread, tally } from "../team/audit/stats.ts";
import { duration } from "../team/lanes/usage.ts";
import { count, lines, table } from "../text.ts";
import { command } from "./core/command.ts";

const percent = (share: number): string => `${Math.round(share * 100)}%`;

function spreadText({ count: measured, median, p90 }: Spread, noun: string): string {
  if (median === null || p90 === null) return "not measured yet";
  return `median ${duration(median * 1000)}, 90th percentile ${duration(p90 * 1000)}, over ${count(measured, noun)}`;
}

command({
  name: "stats",
  summary: "Show lead time, review wait, rework rate and lane use",
  access: { effect: "reads", who: "anyone", from: "box" },
  async run(_, { team }) {
    const tallied = await foldLedger(team.store, tally, join(team.replica.folder, "Stats"));
    return tallied.read(Date.now());
  },
  text: ({ tasks, leadTime, reviewWait, reworkRate, reworked, reviewed, lanes }) =>
    lines(
      `Tasks: ${tasks.done} done, ${tasks.open} open, ${tasks.dropped} dropped`,
      `Lead time: ${spreadText(leadTime, "task")}`,
      `Review wait: ${spreadText(reviewWait, "submission")}`,
      `Rework rate: ${reworkRate === null ? "not measured yet" : `${percent(reworkRate)} (${reworked} of ${count(reviewed, "reviewed task")})`}`,
      table([
        ["Lane", "Use", "Busy", "Done", "Reviews"],
        ...lanes.map((each) => [
          each.lane,
          percent(each.use),
          duration(each.busySeconds * 1000),
          `${each.done}`,
          `${each.reviews}`,
        ]),
      ]),
    ),
});
