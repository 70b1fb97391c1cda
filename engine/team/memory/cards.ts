import { ROLE_NAMES } from "../roster/roles.ts";
import type { Memory, MemoryScope } from "./state.ts";

/**
 * What a search needs of an entry, as one line: a letter for its scope, a digit for its importance, a space, and then
 * its id and words in lower case. Ten thousand lines load in a fraction of the time that as many objects take.
 */
export type Card = string;

export const WORDS_START = 3;

export const SCOPES: readonly MemoryScope[] = ["global", ...ROLE_NAMES];

export function scopeLetter(scope: MemoryScope): string {
  return String.fromCharCode(65 + SCOPES.indexOf(scope));
}

export function cardOf({ id, scope, importance, key = "", tags = [], text }: Memory): Card {
  const words = [id, key, ...tags, text].join(" ").toLowerCase().replaceAll("\n", " ");
  return `${scopeLetter(scope)}${importance} ${words}`;
}

export function idOn(card: Card): string {
  return card.slice(WORDS_START, card.indexOf(" ", WORDS_START)).toUpperCase();
}
