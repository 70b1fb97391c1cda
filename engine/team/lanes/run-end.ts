import type { TeamEvent } from "../events.ts";
import { refusalEvents } from "../sandbox/rules.ts";
import type { Turn } from "../turn.ts";
import { decideSetAside, failedAtOnce } from "./false-starts.ts";
import { decideMailShown } from "./mail.ts";
import { decideLaneEnd } from "./outcome.ts";
import { decidePause } from "./pauses.ts";
import type { LaneEnd, LaneStart } from "./state.ts";

/** All that a supervisor saw of a run. */
export interface Observed
  extends Pick<LaneEnd, "ending" | "message" | "ms" | "model" | "inputTokens" | "outputTokens" | "usd" | "resumed"> {
  /** The record that started it, and that record's time. */
  since: number;
  startedAt: string;
  provider: string;
  /** Its host was started, and recorded nothing. */
  silent?: boolean;
  /** Its model answered. */
  answered?: boolean;
  retryAt?: number;
  refused?: string[];
  /** Its task's branch moved. */
  moved: boolean;
  budget?: number;
  storeWasAway: boolean;
}

/** What goes on record as a run ends: whose fault a failure was, any pause of its provider, and what its box refused. */
export function decideRunEnd(turn: Turn, start: LaneStart, observed: Observed): TeamEvent[] {
  const {
    since,
    startedAt,
    provider,
    silent,
    answered,
    retryAt,
    refused = [],
    moved,
    budget,
    storeWasAway,
    ...seen
  } = observed;
  const { instance, task } = start;
  const recorded = (turn.state.activity[instance] ?? "") > startedAt;
  const isIdle = silent === true && !moved;
  // A provider that the box keeps out would look like one that is down, for ever.
  const keptOut = answered === false && seen.ending === "unavailable" && refused[0];
  // The fault may be the conversation's. The run that follows is a fresh one, and shows whether the host works.
  const notResumed = seen.resumed === true && answered === false;
  const isFalseStart = isIdle && !notResumed && (keptOut || failedAtOnce(seen, answered));
  const ending = isFalseStart ? "failed-at-once" : seen.ending;
  const message =
    ending === "failed-at-once" && refused[0]
      ? `${seen.message} The sandbox refused ${refused.join(", ")}.`
      : seen.message;
  const cutOff = storeWasAway || notResumed || (seen.usd ?? 0) >= (budget ?? Infinity);
  const ended = decideLaneEnd(
    turn,
    { ...start, ...seen, ending, message },
    { since, changed: task ? moved : recorded, cutOff },
  );
  const outage = ending === "unavailable" ? (message ?? "It did not answer.") : undefined;
  const heard = ended.some((event) => event.type === "lane.ended" && event.yield !== "excused");
  return [
    ...(heard ? decideMailShown(turn, instance) : []),
    ...ended,
    ...ended.flatMap((event) => (event.type === "lane.ended" ? decideSetAside(turn, event) : [])),
    ...(outage || ending === "rate-limited" ? decidePause(turn, provider, startedAt, retryAt, outage) : []),
    ...refusalEvents(refused, { instance, task }),
  ];
}
