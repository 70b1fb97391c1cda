import type { WorkKind } from "../../../team/lanes/state.ts";
import type { TeamState } from "../../../team/state.ts";
import type { LiveTeam } from "../live.ts";
import { closings, laneEndings } from "./history.ts";
import type { Query } from "./paging.ts";

export interface Span {
  lane: string;
  work: WorkKind;
  task?: string;
  from: number;
  to: number;
  failed?: boolean;
}

const MOST_SPANS = 1000;
const MOST_TASKS = 200;
const HOUR_MS = 3_600_000;

const ENDS_A_CLAIM = /^(task\.(claimed|released|blocked|submitted|closed|returned)|review\.(claimed|released|ruled))$/;

/** How long each lane held a task or its review. */
function claimsOn(state: TeamState, task: string, now: number): Span[] {
  const spans: Span[] = [];
  let owner = "";
  for (const { event, at } of state.past(task)) {
    if (!ENDS_A_CLAIM.test(event.type)) continue;
    const from = Date.parse(at);
    const held = spans.at(-1);
    if (held?.to === now) held.to = from;
    if (event.type === "task.claimed") owner = event.lane;
    if (event.type === "task.claimed" || event.type === "task.returned")
      spans.push({ lane: owner, work: "work", task, from, to: now });
    if (event.type === "review.claimed") spans.push({ lane: event.reviewer, work: "review", task, from, to: now });
  }
  return spans;
}

/** A supervisor records each run. A lane that none has started is known only by its claims. */
function spansOf(live: LiveTeam, now: number): Span[] {
  const { state } = live.session;
  const { running, last } = state.lanes;
  const ended = laneEndings(live)
    .slice(-MOST_SPANS - 1)
    .map(({ event, at }): Span => {
      const { instance: lane, work, task, ms } = event;
      return { lane, work, task, from: Date.parse(at) - ms, to: Date.parse(at), failed: event.yield === "nothing" };
    });
  const begun = Object.values(running).map(
    ({ instance: lane, work, task, at }): Span => ({ lane, work, task, from: Date.parse(at), to: now }),
  );
  const held = state.tasks.filter(({ holders }) => holders).map(({ id }) => id);
  const closed = closings(live).slice(-MOST_TASKS);
  const claims = [...closed.map(({ event }) => event.task), ...held.slice(-MOST_TASKS)]
    .flatMap((task) => claimsOn(state, task, now))
    .filter(({ lane }) => !running[lane] && !last[lane]);
  return [...ended, ...begun, ...claims].sort((a, b) => a.to - b.to);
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
  const spans = all.filter((span) => span.to > from).map((span) => ({ ...span, from: Math.max(from, span.from) }));
  const names = new Set([...roster.instances.map(({ name }) => name), ...spans.map(({ lane }) => lane)]);
  const lanes = [...names].map((name) => {
    const own = spans.filter(({ lane }) => lane === name);
    return { name, spans: own, idleMs: to - from - busyTime(own) };
  });
  return { from, to, lanes, shortened: from > wanted };
}
