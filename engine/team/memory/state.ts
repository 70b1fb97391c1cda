import type { Role } from "../roster/roles.ts";
import type { Slice } from "../slice.ts";
import { type Card, cardOf, idOn } from "./cards.ts";

export type MemoryScope = Role | "global";
export type MemoryTier = "short" | "long" | "global" | "archive";

export interface Memory {
  id: string;
  scope: MemoryScope;
  tier: MemoryTier;
  text: string;
  importance: number;
  /** How many times it was remembered. Reading never appends, so reading does not count. */
  uses: number;
  author: string;
  at: string;
  key?: string;
  tags?: string[];
  pinned?: boolean;
  src?: string;
  rev?: string;
}

export type MemoryEvent =
  | { type: "memory.saved"; entry: Memory; was?: MemoryTier }
  /** From short-term to long-term. */
  | { type: "memory.demoted"; memory: string; scope: MemoryScope }
  /** It carries the whole entry, since the archive is folded without looking at the other tiers. */
  | { type: "memory.archived"; entry: Memory }
  | { type: "memory.forgotten"; memory: string; scope: MemoryScope; was: MemoryTier }
  | { type: "handoff.saved"; instance: string; text: string }
  | { type: "work.logged"; instance: string; text: string };

export const MemorySubject = {
  handoffs: "Handoffs",
  workLog: "WorkLog",
  key: (scope: MemoryScope, key: string): string => `memory:${scope}:${JSON.stringify(key)}`,
};

/** The entry that an event is about, if it is about one. */
export function memoryIn(event: { type: string }): Pick<Memory, "id" | "scope"> | undefined {
  if (!event.type.startsWith("memory.")) return undefined;
  const about = event as Extract<MemoryEvent, { type: `memory.${string}` }>;
  return "entry" in about ? about.entry : { id: about.memory, scope: about.scope };
}

function remove(entries: Memory[] = [], id: string): void {
  const at = entries.findLastIndex((entry) => entry.id === id);
  if (at >= 0) entries.splice(at, 1);
}

/** Every tier but the archive, each scope's entries in the order that they were last saved. */
export const memory: Slice<{ created: number; byScope: Partial<Record<MemoryScope, Memory[]>> }> = {
  initial: () => ({ created: 0, byScope: {} }),
  files: (event) => {
    const about = memoryIn(event);
    if (!about) return undefined;
    const key = event.type === "memory.saved" && !event.was ? event.entry.key : undefined;
    return key === undefined ? [about.id] : [about.id, MemorySubject.key(about.scope, key)];
  },
  on: {
    "memory.saved": (state, { entry, was }) => {
      const entries = state.byScope[entry.scope] ?? [];
      if (was) remove(entries, entry.id);
      else state.created++;
      entries.push({ ...entry });
      state.byScope[entry.scope] = entries;
    },
    "memory.demoted": ({ byScope }, { memory: id, scope }) => {
      for (const entry of byScope[scope] ?? []) if (entry.id === id) entry.tier = "long";
    },
    "memory.archived": ({ byScope }, { entry }) => remove(byScope[entry.scope], entry.id),
    "memory.forgotten": ({ byScope }, { memory: id, scope }) => remove(byScope[scope], id),
  },
};

function removeCard(cards: Card[], id: string): void {
  const at = cards.findLastIndex((card) => idOn(card) === id);
  if (at >= 0) cards.splice(at, 1);
}

/** In the order that entries arrived. It keeps growing, so it is a slice that only `recall` needs to load. */
export const memoryArchive: Slice<Card[]> = {
  initial: () => [],
  packing: { pack: (cards) => cards.join("\n"), unpack: (text) => (text === "" ? [] : text.split("\n")) },
  on: {
    "memory.archived": (cards, { entry }) => cards.push(cardOf(entry)),
    "memory.saved": (cards, { entry, was }) => was === "archive" && removeCard(cards, entry.id),
    "memory.forgotten": (cards, { memory: id, was }) => was === "archive" && removeCard(cards, id),
  },
};

interface Handoff {
  text: string;
  at: string;
}

/** Each instance's latest resume note. */
export const handoffs: Slice<Record<string, Handoff>> = {
  initial: () => ({}),
  files: ({ type }) => {
    if (type === "work.logged") return [MemorySubject.workLog];
    return type === "handoff.saved" ? [MemorySubject.handoffs] : undefined;
  },
  on: { "handoff.saved": (latest, { instance, text }, { at }) => Object.assign(latest, { [instance]: { text, at } }) },
};
