import type { TeamEvent } from "../events.ts";
import { requireRight, type Turn } from "../turn.ts";

const FIRST_PAUSE_MS = 60_000;
const FIRST_OUTAGE_MS = 5000;
const LONGEST_GUESS_MS = 15 * 60_000;
/** A pause outlives its supervisor, so a time that is far off, or wrong, must not idle the team for days. */
const LONGEST_PAUSE_MS = 6 * 3_600_000;
const SHORTEST_PAUSE_MS = 1000;

export function isPaused({ state }: Turn, provider: string): boolean {
  return state.lanes.pauses.some((pause) => pause.provider === provider && pause.until !== undefined);
}

/** One pause however many lanes meet the limit: a run that began before the last pause tells nothing new. */
export function decidePause(
  turn: Turn,
  provider: string,
  runStartedAt: string,
  retryAt: number | undefined,
  outage?: string,
): TeamEvent[] {
  const last = turn.state.lanes.pauses.find((pause) => pause.provider === provider);
  if (last && (last.until !== undefined || last.since >= runStartedAt)) return [];
  const guess = Math.min((outage ? FIRST_OUTAGE_MS : FIRST_PAUSE_MS) * 2 ** (last?.inARow ?? 0), LONGEST_GUESS_MS);
  // A provider that names a time and then refuses again is waited for longer each time.
  const least = Math.min(SHORTEST_PAUSE_MS * 4 ** (last?.inARow ?? 0), LONGEST_GUESS_MS);
  const until =
    retryAt === undefined
      ? turn.now + guess
      : Math.max(Math.min(retryAt, turn.now + LONGEST_PAUSE_MS), turn.now + least);
  return [{ type: "provider.paused", provider, until: new Date(until).toISOString(), outage }];
}

export function decideResumes({ state, now }: Turn): TeamEvent[] {
  return state.lanes.pauses.flatMap(({ provider, until }) =>
    until && Date.parse(until) <= now ? { type: "provider.resumed", provider } : [],
  );
}

export function nextResume({ state }: Turn): number | undefined {
  return state.lanes.pauses.flatMap(({ until }) => (until ? Date.parse(until) : [])).sort((a, b) => a - b)[0];
}

/** Stops an instance from being given runs, or lets it have them again. */
export function decideLaneSwitch(turn: Turn, instance: string, to: "start" | "stop"): TeamEvent[] {
  requireRight(turn, "dispatch", `${to} a lane`);
  if (turn.state.lanes.stopped.includes(instance) === (to === "stop")) return [];
  return [{ type: to === "stop" ? "lane.stopped" : "lane.resumed", instance }];
}

export function decideTeamPause({ state }: Turn, paused: boolean): TeamEvent[] {
  return Boolean(state.lanes.paused) === paused ? [] : [{ type: paused ? "team.paused" : "team.resumed" }];
}
