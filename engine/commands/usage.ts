import { isSupervised } from "../project/supervision.ts";
import { briefOfTask } from "../team/briefs/state.ts";
import { type CapUse, capsLeft, PHASES, phaseOf } from "../team/lanes/spending.ts";
import type { LaneEnd } from "../team/lanes/state.ts";
import { costText, duration, endedRuns, sumOf, type Total, tokensText, totalOf } from "../team/lanes/usage.ts";
import { purposeOf } from "../team/lanes/work.ts";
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
  return [...groups]
    .map(([name, group]) => ({ name, ...totalOf(group) }))
    .sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || b.ms - a.ms);
}

function cells(row: Row): string[] {
  if (row.runs === 0) return [row.name, "0"];
  return [oneLine(row.name, 60), String(row.runs), duration(row.ms), tokensText(row), costText(row)];
}

function capsLine({ isRunning, runs, hours, usd, tokens }: NonNullable<ReturnType<typeof capsLeft>>): string {
  const left = ({ left: rest, cap }: CapUse, text: (amount: number) => string, noun = ""): string =>
    `${rest === null ? "an unknown part" : text(rest)} of ${text(cap)}${noun}`;
  const amounts = [
    left(runs, String, " runs"),
    left(hours, (amount) => duration(amount * 3_600_000)),
    left(usd, (amount) => `$${amount.toFixed(2)}`),
    left(tokens, (amount) => tokensText({ tokens: amount }), " tokens"),
  ];
  return `${isRunning ? "The caps have left" : "When the last supervisor ended, its caps had left"}: ${amounts.join(", ")}.`;
}

const NO_RUNS = "No supervisor has run a lane yet. What a conversation and its subagents cost, only their host knows.";

command({
  name: "usage",
  summary: "Show lane runs, time, tokens and cost by phase, brief, task, role and model, and what the caps have left",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({
    brief: f.brief("only this brief's runs"),
    limit: f.optional(
      f.whole("the most tasks to print, the dearest first, then the longest; 0 prints all (default 20)"),
    ),
  }),
  run({ brief }, { state, team }) {
    const briefOf = (run: LaneEnd & { seq: number }) => briefOfTask(state.briefs, run, run.seq)?.number;
    const runs = endedRuns(state).filter((run) => brief === undefined || briefOf(run) === brief);
    const phases = grouped(runs, (run) => phaseOf(state, run));
    return {
      total: totalOf(runs),
      byPhase: PHASES.map((name) => phases.find((row) => row.name === name) ?? { name, ...totalOf([]) }),
      caps: capsLeft(state, team.store.now(), isSupervised(team.paths)) ?? null,
      byBrief: grouped(runs, (run) => String(briefOf(run) ?? "none")),
      byTask: grouped(runs, (run) => run.task ?? `(${purposeOf(run)})`),
      byRole: grouped(runs, ({ instance }) => roleOf(instance)),
      byModel: grouped(runs, ({ host, model }) => model ?? `(${host})`),
    };
  },
  text: ({ total, byPhase, caps, byBrief, byTask, byRole, byModel }, { limit = 20 }) => {
    if (total.runs === 0) return lines(NO_RUNS, caps?.isRunning && capsLine(caps));
    const section = (title: string, rows: Row[]): string[][] => [
      [title, "runs", "time", "tokens", "cost"],
      ...rows.map(cells),
      [],
    ];
    const shown = f.paged(byTask, limit);
    const rest = byTask.slice(shown.length);
    return lines(
      table([
        ...section("phase", byPhase),
        ...(byBrief.length > 1 ? section("brief", byBrief) : []),
        ...section(
          "task",
          rest.length > 0 ? [...shown, { name: `${rest.length} more (--limit 0)`, ...sumOf(rest) }] : shown,
        ),
        ...section("role", byRole),
        ...section("model", byModel),
        cells({ name: "total", ...total }),
      ]),
      caps ? capsLine(caps) : undefined,
    );
  },
});
