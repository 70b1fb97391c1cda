import type { Memory, Scope } from "./state.ts";

const MOST_TERMS = 32;

/** A query's words, without the punctuation around them. A word that is all punctuation stays as it is. */
export function termsOf(query: string): string[] {
  const words = query.toLowerCase().split(/[\s,]+/);
  const terms = words.map((word) => word.replace(/^["'`([]+|["'`)\].:;!?]{1,8}$/g, "") || word);
  return [...new Set(terms)].filter(Boolean).slice(0, MOST_TERMS);
}

function isLetterOrDigit(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 48 && code <= 57) || (code >= 0xc0 && code < 0x2000);
}

/** 1 for a whole word, less for the start of one, least for a part, and 0 for no match. */
function closeness(text: string, term: string): number {
  let best = 0;
  for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + term.length)) {
    if (isLetterOrDigit(text.charCodeAt(at - 1))) best ||= 0.25;
    else if (isLetterOrDigit(text.charCodeAt(at + term.length))) best = 0.5;
    else return 1;
  }
  return best;
}

/**
 * The entries that hold any term, best first. A rare term counts for more than a common one. Among equal matches
 * the reader's own role comes first, then the more important, then the later in the list.
 */
export function rankMemory(entries: readonly Memory[], terms: readonly string[], own?: Scope): Memory[] {
  const texts = entries.map(({ id, key = "", tags = "", text }) => `${id} ${key} ${tags} ${text}`.toLowerCase());
  const scores = new Float64Array(entries.length);
  for (const term of terms) {
    const matches = texts.map((text) => closeness(text, term));
    const rarity = Math.log(1 + entries.length / (matches.filter(Boolean).length || 1));
    matches.forEach((match, at) => {
      if (match) scores[at] = (scores[at] ?? 0) + match * rarity;
    });
  }
  const found: { entry: Memory; score: number; standing: number }[] = [];
  entries.forEach((entry, at) => {
    const score = scores[at];
    if (score) found.push({ entry, score, standing: (entry.scope === own ? 10 : 0) + entry.importance });
  });
  return found
    .reverse()
    .sort((a, b) => b.score - a.score || b.standing - a.standing)
    .map(({ entry }) => entry);
}
