import { cannotAnswer } from "../../failure.ts";
import { oneLine, some } from "../../text.ts";
import type { EventOf, TeamEvent } from "../events.ts";
import { formatId } from "../ids.ts";
import { roleOf } from "../roster/roles.ts";
import { type Created, requireRight, type Turn } from "../turn.ts";
import { SCOPES } from "./cards.ts";
import { activeMemory, leastValuedFirst, MEMORY_PREFIX, memoryWithKey, replayMemory } from "./lookup.ts";
import type { Memory, MemoryScope, MemoryTier } from "./state.ts";

export const DEFAULT_IMPORTANCE = 3;
export const MOST_IMPORTANCE = 5;

export type MemoryFields = Partial<Pick<Memory, "text" | "key" | "importance" | "tags" | "pinned" | "src" | "rev">>;

/** A role's memory may be changed by that role or by a dispatcher, and global memory by the CEO. */
export function requireMayEdit(turn: Turn, scope: MemoryScope): void {
  if (scope === "global") requireRight(turn, "direct", "change global memory");
  else if (roleOf(turn.by) !== scope) requireRight(turn, "dispatch", `change the ${scope} role's memory`);
}

/** The same key replaces an entry in any tier, and the same text renews one that is not archived. */
export function decideRemember(
  turn: Turn,
  scope: MemoryScope,
  given: MemoryFields & { text: string },
  into?: MemoryTier,
): Created & { replaced: boolean } {
  const { state } = turn;
  const known =
    given.key === undefined
      ? activeMemory(state, scope).find(({ text }) => text === given.text)
      : memoryWithKey(state, scope, given.key);
  const id = known?.id ?? formatId(MEMORY_PREFIX, state.memory.created + 1);
  const before = known ?? { id, scope, text: given.text, importance: DEFAULT_IMPORTANCE, uses: 0 };
  return { id, replaced: !!known, events: decideSave(turn, { ...before, uses: before.uses + 1 }, given, into) };
}

/** Puts an entry, with some fields changed, in its scope's first tier or in long-term, and moves down what no longer fits. */
export function decideSave(
  turn: Turn,
  before: Omit<Memory, "tier" | "author" | "at"> & { tier?: MemoryTier },
  given: MemoryFields,
  into?: MemoryTier,
): TeamEvent[] {
  const { scope } = before;
  const entry: Memory = {
    ...before,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    tier: scope === "global" ? "global" : into === "long" ? "long" : "short",
    author: turn.by,
    at: new Date(turn.now).toISOString(),
  };
  const entries = [...activeMemory(turn.state, scope).filter(({ id }) => id !== entry.id), entry];
  const { ShortTerm, LongTerm, Global } = turn.settings.Memory;
  const inTier = (wanted: MemoryTier): Memory[] => entries.filter(({ tier }) => tier === wanted);
  const demoted = overflow(inTier("short"), ShortTerm);
  const long = entries.filter((each) => each.tier === "long" || demoted.includes(each));
  const archived = [...overflow(long, LongTerm), ...overflow(inTier("global"), Global)];
  return [
    { type: "memory.saved", entry, was: before.tier },
    ...demoted.map(({ id }): TeamEvent => ({ type: "memory.demoted", memory: id, scope })),
    ...archived.map((each): TeamEvent => ({ type: "memory.archived", entry: { ...each, tier: "archive" } })),
  ];
}

function overflow(entries: readonly Memory[], capacity: number): Memory[] {
  return leastValuedFirst(entries)
    .slice(0, Math.max(0, entries.length - capacity))
    .filter(({ pinned }) => !pinned);
}

export function decideForget(turn: Turn, name: string, within?: MemoryScope): EventOf<"memory.forgotten">[] {
  const { id, scope, tier } = findMemory(turn, name, within);
  requireMayEdit(turn, scope);
  return [{ type: "memory.forgotten", memory: id, scope, was: tier }];
}

/** By id or key. With no scope given, a key means the actor's own entry, or else the only one that has it. */
function findMemory({ state, by }: Turn, name: string, within?: MemoryScope): Memory {
  const scopes = within ? [within] : SCOPES;
  const numbered = /^MEM-\d+$/i.test(name) ? replayMemory(state, name.toUpperCase()) : undefined;
  if (numbered && scopes.includes(numbered.scope)) return numbered;
  const keyed = scopes.flatMap((scope) => memoryWithKey(state, scope, name) ?? []);
  const found = keyed.find(({ scope }) => scope === roleOf(by) || keyed.length === 1);
  if (found) return found;
  if (keyed.length > 0) {
    const choices = some(keyed.map(({ id, scope }) => `${id} (${scope})`));
    throw cannotAnswer(
      "ambiguous-key",
      `Several entries have the key "${oneLine(name, 80)}".`,
      `Name one: ${choices}.`,
    );
  }
  const message = `No ${within ? `${within} ` : ""}memory has the id or key "${oneLine(name, 80)}".`;
  throw cannotAnswer("unknown-memory", message, 'Run `teamwork recall "<words>"` to find its id.');
}

export function decideHandoff(turn: Turn, instance: string, text: string): TeamEvent[] {
  if (turn.by !== instance) requireRight(turn, "dispatch", `save the hand-off of ${instance}`);
  return [{ type: "handoff.saved", instance, text }];
}
