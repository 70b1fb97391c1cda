import type { RecordedEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import { idOn, scopeLetter } from "./cards.ts";
import { type Memory, type MemoryScope, MemorySubject, memoryIn } from "./state.ts";

export const MEMORY_PREFIX = "MEM";

/** Replays one entry's own events, up to a record, in whichever tier it is. A forgotten one is `undefined`. */
export function replayMemory(state: TeamState, id: string, upTo = Infinity): Memory | undefined {
  let entry: Memory | undefined;
  for (const { event, seq } of state.past(id)) {
    if (seq > upTo) break;
    if (event.type === "memory.saved" || event.type === "memory.archived") entry = event.entry;
    else if (event.type === "memory.demoted") entry = entry && { ...entry, tier: "long" };
    else if (event.type === "memory.forgotten") entry = undefined;
  }
  return entry;
}

export function memoryWithKey(state: TeamState, scope: MemoryScope, key: string): Memory | undefined {
  const event = state.past(MemorySubject.key(scope, key)).at(-1)?.event;
  const id = event && memoryIn(event)?.id;
  return id === undefined ? undefined : replayMemory(state, id);
}

/** A scope's entries outside the archive, oldest first. */
export function activeMemory(state: TeamState, scope: MemoryScope): Memory[] {
  return state.memory.byScope[scope] ?? [];
}

/** A scope's archive, in the order that entries arrived. Each is read from the history, so this is not quick. */
export function archivedMemory(state: TeamState, scope: MemoryScope): Memory[] {
  const letter = scopeLetter(scope);
  return state.memoryArchive.flatMap((card) => (card[0] === letter && replayMemory(state, idOn(card))) || []);
}

/** Sorts entries, given oldest first, into the order in which they are demoted. Pinned ones come last. */
export function leastValuedFirst(entries: readonly Memory[]): Memory[] {
  return entries.toSorted(
    (a, b) => Number(a.pinned ?? false) - Number(b.pinned ?? false) || a.importance - b.importance || a.uses - b.uses,
  );
}

export interface JournalEntry {
  at: string;
  by: string;
  text: string;
}

/** The hand-offs and log lines, among these events, that belong to one instance. */
export function journalOf(events: readonly RecordedEvent[], instance: string): JournalEntry[] {
  return events.flatMap(({ event, at, by }) =>
    (event.type === "handoff.saved" || event.type === "work.logged") && event.instance === instance
      ? { at, by, text: event.text }
      : [],
  );
}
