import type { TeamState } from "../state.ts";
import { LANE_RUNS, type LaneEnd } from "./state.ts";

/** Tokens and cost are `null` until some run reports them; `unpriced` counts the runs that reported no cost. */
export interface Total {
  runs: number;
  ms: number;
  tokens: number | null;
  usd: number | null;
  unpriced: number;
}

export function endedRuns(state: TeamState): (LaneEnd & { at: string; seq: number })[] {
  return state
    .past(LANE_RUNS)
    .flatMap(({ event, at, seq }) => (event.type === "lane.ended" ? { ...event, at, seq } : []));
}

function sum(amounts: (number | null | undefined)[]): number | null {
  const known = amounts.filter((amount) => typeof amount === "number");
  return known.length === 0 ? null : known.reduce((a, b) => a + b, 0);
}

export function sumOf(totals: readonly Total[]): Total {
  const all = (key: keyof Total): number | null => sum(totals.map((total) => total[key]));
  return {
    runs: all("runs") ?? 0,
    ms: all("ms") ?? 0,
    tokens: all("tokens"),
    usd: all("usd"),
    unpriced: all("unpriced") ?? 0,
  };
}

export function totalOf(runs: readonly Pick<LaneEnd, "ms" | "inputTokens" | "outputTokens" | "usd">[]): Total {
  return {
    runs: runs.length,
    ms: sum(runs.map(({ ms }) => ms)) ?? 0,
    tokens: sum(runs.flatMap(({ inputTokens, outputTokens }) => [inputTokens, outputTokens])),
    usd: sum(runs.map(({ usd }) => usd)),
    unpriced: runs.filter(({ usd }) => usd === undefined).length,
  };
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86_400)} d`;
}

export function costText({ usd, unpriced }: Total): string {
  return usd === null ? "unknown" : `$${usd.toFixed(2)}${unpriced > 0 ? ` + unknown for ${unpriced}` : ""}`;
}

export function tokensText({ tokens }: Pick<Total, "tokens">): string {
  return tokens === null ? "unknown" : String(tokens).replace(/\B(?=(\d{3})+$)/g, ",");
}
