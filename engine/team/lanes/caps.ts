import { count } from "../../text.ts";
import type { TeamState } from "../state.ts";
import type { LaneEnd } from "./state.ts";
import { totalOf } from "./usage.ts";

/** Each counts from the start of one supervisor. */
export interface Caps {
  lanes: number;
  laneMinutes: number;
  maxRuns: number;
  maxHours: number;
  maxUsd: number;
  maxTokens: number;
}

export const DEFAULT_CAPS: Caps = {
  lanes: 4,
  laneMinutes: 30,
  maxRuns: 200,
  maxHours: 8,
  maxUsd: 100,
  maxTokens: 200_000_000,
};

/** An author, a reviewer, and room for rework. */
export const RUNS_A_TASK = 3;

/**
 * The cap on runs where none was given. `planned` holds, by brief, the most tasks that were open at once, and is brought
 * up to date. Tasks that keep coming one by one are a team going in circles, and earn no more runs.
 */
export function runsForPlan({ tasks }: TeamState, planned: Map<number | undefined, number>): number {
  const open = new Map<number | undefined, number>();
  tasks.count(({ brief }) => open.set(brief, (open.get(brief) ?? 0) + 1));
  for (const [brief, size] of open) planned.set(brief, Math.max(size, planned.get(brief) ?? 0));
  const needed = [...planned.values()].reduce((sum, size) => sum + RUNS_A_TASK * size + 2, 0);
  return Math.max(DEFAULT_CAPS.maxRuns, needed);
}

export function capsText({ lanes, laneMinutes, maxRuns, maxHours, maxUsd, maxTokens }: Caps): string {
  return `Caps: ${lanes} at once, ${laneMinutes} min a run, ${count(maxRuns, "run")}, ${maxHours} h, $${maxUsd}, ${maxTokens.toLocaleString("en")} tokens.`;
}

export interface Reached {
  flag: string;
  note: string;
  /** Runs that are under way end too. At the cap on runs they finish. */
  hard: boolean;
}

/** A run that its provider cut short did not get to work, and is not counted as one. */
export function countedRuns(ended: readonly LaneEnd[]): number {
  return ended.filter(({ ending }) => ending !== "rate-limited" && ending !== "unavailable").length;
}

/** `running` is what each live run has used so far. */
export function capReached(
  caps: Caps,
  ended: readonly LaneEnd[],
  running: readonly Pick<LaneEnd, "inputTokens" | "outputTokens" | "usd">[],
  elapsedMs: number,
): Reached | undefined {
  const { usd, tokens } = totalOf([...ended, ...running.map((usage) => ({ ...usage, ms: 0 }))]);
  const runs = running.length + countedRuns(ended);
  const reached = (flag: string, note: string, hard = true): Reached => ({
    flag,
    note: `It reached the cap of ${note} (${flag}).`,
    hard,
  });
  if (elapsedMs >= caps.maxHours * 3_600_000) return reached("--max-hours", `${caps.maxHours} hours`);
  if ((usd ?? 0) >= caps.maxUsd) return reached("--max-usd", `$${caps.maxUsd}`);
  if ((tokens ?? 0) >= caps.maxTokens) return reached("--max-tokens", `${caps.maxTokens} tokens`);
  return runs >= caps.maxRuns ? reached("--max-runs", count(caps.maxRuns, "run"), false) : undefined;
}

/** Less than this would cut most runs short, to no use. */
const LEAST_SHARE_USD = 5;

/**
 * What the next run may spend, or nothing where it must wait for one to end. Hosts report cost late, so the cap is
 * shared out beforehand: `shares` are those of the live runs. A share is at least twice the dearest run so far.
 */
export function nextShare(
  { maxUsd, lanes }: Caps,
  ended: readonly Pick<LaneEnd, "usd">[],
  shares: readonly number[],
): number | undefined {
  const costs = ended.map(({ usd = 0 }) => usd);
  const free = [...costs, ...shares].reduce((left, usd) => left - usd, maxUsd);
  const least = costs.reduce((most, usd) => Math.max(most, 2 * usd), LEAST_SHARE_USD);
  if (free < least && shares.some((share) => share > 0)) return undefined;
  const share = Math.min(free, Math.max(least, free / Math.max(1, lanes - shares.length)));
  return Math.max(0.01, Math.floor(share * 100) / 100);
}
