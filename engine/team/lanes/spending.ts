import type { TeamState } from "../state.ts";
import { type Caps, countedRuns } from "./caps.ts";
import type { LaneEnd } from "./state.ts";
import { endedRuns, totalOf } from "./usage.ts";
import { purposeOf } from "./work.ts";

export const PHASES = ["planning", "work", "review", "rework"] as const;
type Phase = (typeof PHASES)[number];

/** What a run was paid for. The CEO's steering counts as planning, and a brief's acceptance as review. */
export function phaseOf(state: TeamState, run: LaneEnd): Phase {
  const { task, instance, laneRun } = run;
  if (["review", "acceptance"].includes(purposeOf(run))) return "review";
  if (task === undefined) return instance === "ceo" ? "planning" : "work";
  const history = state.past(task).map(({ event }) => event);
  const start = history.findIndex((event) => event.type === "lane.started" && event.laneRun === laneRun);
  return history.slice(0, start + 1).some(({ type }) => type === "task.submitted") ? "rework" : "work";
}

/** `used` and `left` are `null` where no host has reported that amount. */
export interface CapUse {
  cap: number;
  used: number | null;
  left: number | null;
}

/** Under the latest supervisor. One that was killed used its hours until its last run ended. */
export function capsLeft(state: TeamState, now: number, isRunning: boolean, ended = endedRuns(state)) {
  const { caps, seq, at, endedAt } = state.allowance;
  if (!caps) return undefined;
  const runs = ended.filter((run) => run.seq > seq && run.ending !== "lost");
  const { usd, tokens } = runs.length > 0 ? totalOf(runs) : { usd: 0, tokens: 0 };
  const until = isRunning ? now : Date.parse(endedAt ?? runs.at(-1)?.at ?? at);
  const use = (name: keyof Caps, used: number | null): CapUse => {
    const cap = caps[name] ?? 0;
    return { cap, used, left: used === null ? null : Math.max(0, cap - used) };
  };
  return {
    isRunning,
    runs: use("maxRuns", countedRuns(runs) + (isRunning ? Object.keys(state.lanes.running).length : 0)),
    hours: use("maxHours", (until - Date.parse(at)) / 3_600_000),
    usd: use("maxUsd", usd),
    tokens: use("maxTokens", tokens),
  };
}
