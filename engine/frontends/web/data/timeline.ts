import { isRunAlive } from "../../../project/liveness.ts";
import { lastHeartbeat } from "../../../project/supervision.ts";
import type { LaneEnd, LaneEnding, WorkKind } from "../../../team/lanes/state.ts";
import type { TeamState } from "../../../team/state.ts";
import { ENGINE } from "../../../team/turn.ts";
import type { LiveTeam } from "../live.ts";
import { closings, laneEndings } from "./history.ts";
import type { Query } from "./paging.ts";

export interface Span {
  lane: string;
  work: WorkKind;
  task?: string;
  from: number;
  to: number;
  laneRun?: string;
  /** How it went, where it is no plain stretch of work. */
  trouble?: LaneEnding | "nothing";
}

const MOST_SPANS = 1000;
const MOST_TASKS = 200;
const HOUR_MS = 3_600_000;

const ENDS_A_CLAIM = /^(task\.(claimed|released|blocked|submitted|closed|returned)|review\.(claimed|released|ruled))$/;

/** How long each lane held a task or its review that it had claimed by hand. */
function claimsOn(state: TeamState, task: string, now: number): Span[] {
  const spans: Span[] = [];
  let owner: string | undefined;
  for (const { event, at, by } of state.past(task)) {
    if (!ENDS_A_CLAIM.test(event.type)) continue;
    const from = Date.parse(at);
    const held = spans.at(-1);
    if (held?.to === now) held.to = from;
    if (event.type === "task.claimed") owner = by === ENGINE ? undefined : event.lane;
    if (owner && (event.type === "task.claimed" || event.type === "task.returned"))
      spans.push({ lane: owner, work: "work", task, from, to: now });
    if (event.type === "review.claimed" && by !== ENGINE)
      spans.push({ lane: event.reviewer, work: "review", task, from, to: now });
  }
  return spans;
}

function troubleOf({ ending, yield: came }: LaneEnd): Span["trouble"] {
  if (came === "delivered") return undefined;
  return ending !== "finished" ? ending : came === "nothing" ? came : undefined;
}

/** A supervisor records each run. Work that none has started is known only by its claims. */
function spansOf(live: LiveTeam, now: number): Span[] {
  const { state, team } = live.session;
  const ended = laneEndings(live)
    .slice(-MOST_SPANS - 1)
    .map(({ event, at }): Span => {
      const { instance: lane, work, task, ms, laneRun, ending } = event;
      // A lost run is recorded by the next supervisor, which may come days later.
      const from = ending === "lost" ? Date.parse(state.past(laneRun)[0]?.at ?? at) : Date.parse(at) - ms;
      return { lane, work, task, laneRun, from, to: from + ms, trouble: troubleOf(event) };
    });
  const begun = Object.values(state.lanes.running).map((run): Span => {
    const { instance: lane, work, task, at, laneRun, machine } = run;
    const span = { lane, work, task, laneRun, from: Date.parse(at), to: now };
    if (isRunAlive(team, run)) return span;
    const lastAlive = machine === team.machine?.name ? lastHeartbeat(team.paths) : 0;
    return { ...span, to: Math.max(span.from, lastAlive), trouble: "lost" };
  });
  const runs = [...ended, ...begun];
  const held = state.tasks.filter(({ holders }) => holders).map(({ id }) => id);
  const closed = closings(live).slice(-MOST_TASKS);
  const claims = [...closed.map(({ event }) => event.task), ...held.slice(-MOST_TASKS)]
    .flatMap((task) => claimsOn(state, task, now))
    .flatMap((claim) => {
      // A supervisor that takes the work over ends the claim's own bar.
      const next = runs.find((run) => run.lane === claim.lane && run.to > claim.from && run.from < claim.to);
      return !next ? claim : next.from > claim.from ? { ...claim, to: next.from } : [];
    });
  return [...runs, ...claims].sort((a, b) => a.to - b.to);
}

/** Where spans overlap, the time counts once. */
export function busyTime(spans: readonly Pick<Span, "from" | "to">[]): number {
  let reached = -Infinity;
  let busy = 0;
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    busy += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return busy;
}

/** The last `hours`, or with none given the last day of work, from its first span to its last. */
export function timeline(live: LiveTeam, query: Query) {
  const now = live.session.team.store.now();
  const { roster } = live.session.state;
  const all = spansOf(live, now);
  const hours = Math.min(Math.max(Number(query.hours) || 0, 0), 24 * 365);
  const to = hours ? now : (all.at(-1)?.to ?? now);
  const recent = all.filter((span) => span.to > to - 24 * HOUR_MS);
  const wanted = hours ? to - hours * HOUR_MS : Math.min(to - 1000, ...recent.map((span) => span.from));
  // Start no earlier than the spans that are kept, or the dropped ones would look like idle time.
  const from = Math.max(wanted, all.at(-MOST_SPANS - 1)?.to ?? 0);
  const spans = all.filter((span) => span.to >= from).map((span) => ({ ...span, from: Math.max(from, span.from) }));
  const names = new Set([...roster.instances.map(({ name }) => name), ...spans.map(({ lane }) => lane)]);
  const lanes = [...names].map((name) => {
    const own = spans.filter(({ lane }) => lane === name);
    return { name, spans: own, idleMs: to - from - busyTime(own) };
  });
  return { from, to, lanes, shortened: from > wanted };
}
