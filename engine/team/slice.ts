import type { EventOf, EventType, Stamp, TeamEvent } from "./events.ts";

export type Handlers<S> = { [T in EventType]?: (state: S, event: EventOf<T>, stamp: Stamp) => void };

interface Packing<S> {
  pack(state: S): string;
  unpack(text: string): S;
}

/**
 * One subject's part of the team state. It is folded from events without looking at any other slice, so that a command
 * can load only the slices that it reads.
 */
export interface Slice<S> {
  initial(): S;
  /** How a snapshot holds it, where that is not as JSON. */
  packing?: Packing<S>;
  on: Handlers<S>;
  /** Sees every record, whatever its events. */
  onRecord?(state: S, record: Stamp & { events: readonly TeamEvent[] }): void;
  /** Subjects, beyond the ids that it carries, to file an event under for `state.past`. None holds a tab or a newline. */
  files?(event: TeamEvent): string[] | undefined;
}

export function packingOf<S>({ packing }: Slice<S>): Packing<S> {
  return packing ?? { pack: JSON.stringify, unpack: JSON.parse };
}

/** Folds one event in, in place. Replay never re-checks a rule, so old ledgers load after rules change. */
export function evolve<S>(handlers: Handlers<S>, state: S, event: TeamEvent, stamp: Stamp): void {
  const handler = handlers[event.type] as ((state: S, event: TeamEvent, stamp: Stamp) => void) | undefined;
  handler?.(state, event, stamp);
}

export function evolveRecord<S>(slice: Slice<S>, state: S, record: Stamp & { events: readonly TeamEvent[] }): void {
  for (const event of record.events) evolve(slice.on, state, event, record);
  slice.onRecord?.(state, record);
}
