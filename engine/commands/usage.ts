import { briefOfTask } from "../team/briefs/state.ts";
import type { LaneEnd } from "../team/lanes/state.ts";
import { costText, duration, endedRuns, type Total, tokensText, totalOf } from "../team/lanes/usage.ts";
import { roleOf } from "../team/roster/roles.ts";
import { lines, oneLine, table } from "../text.ts";
import { command, f } from "./core/command.ts";

type Row = Total & { name: string };

function grouped<T extends LaneEnd>(runs: readonly T[], nameOf: (run: T) => string): Row[] {
  const groups = new Map<string, LaneEnd[]>();
  for (const run of runs) {
    const group = groups.get(nameOf(run));
    if (group) group.push(run);
    else groups.set(nameOf(run), [run]);
  }
  return [...groups].map(([name, group]) => ({ name, ...totalOf(group) })).sort((a, b) => b.ms - a.ms);
}

function cells(row: Row): string[] {
  return [oneLine(row.name, 60), String(row.runs), duration(row.ms), tokensText(row), costText(row)];
}

command({
  name: "usage",
  summary: "Show lane runs, time, tokens and cost by brief, task, role and model",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({
    brief: f.brief("only this brief's runs"),
    limit: f.optional(f.whole("the most tasks to print, the longest first; 0 prints all (default 20)")),
  }),
  run({ brief }, { state }) {
    const briefOf = (run: LaneEnd & { seq: number }) => briefOfTask(state.briefs, run, run.seq)?.number;
    const runs = endedRuns(state).filter((run) => brief === undefined || briefOf(run) === brief);
    return {
      total: totalOf(runs),
      byBrief: grouped(runs, (run) => String(briefOf(run) ?? "none")),
      byTask: grouped(runs, ({ task, work }) => task ?? `(${work})`),
      byRole: grouped(runs, ({ instance }) => roleOf(instance)),
      byModel: grouped(runs, ({ host, model }) => model ?? `(${host})`),
    };
  },
  text: ({ total, byBrief, byTask, byRole, byModel }, { limit = 20 }) => {
    if (total.runs === 0) return "No lane has run yet.";
    const section = (title: string, rows: Row[]): string[][] => [
      [title, "runs", "time", "tokens", "cost"],
      ...rows.map(cells),
      [],
    ];
    return lines(
      table([
        ...(byBrief.length > 1 ? section("brief", byBrief) : []),
        ...section("task", f.paged(byTask, limit)),
        ...section("role", byRole),
        ...section("model", byModel),
        cells({ name: "total", ...total }),
      ]),
    );
  },
});
