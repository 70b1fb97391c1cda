import type { TeamState } from "../state.ts";
import { type Card, cardOf, scopeLetter, WORDS_START } from "./cards.ts";
import type { MemoryScope } from "./state.ts";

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
function closeness(text: Card, term: string): number {
  let best = 0;
  for (let at = text.indexOf(term, WORDS_START); at >= 0; at = text.indexOf(term, at + term.length)) {
    if (isLetterOrDigit(text.charCodeAt(at - 1))) best ||= 0.25;
    else if (isLetterOrDigit(text.charCodeAt(at + term.length))) best = 0.5;
    else return 1;
  }
  return best;
}

/**
 * The cards of the entries, in any tier, that hold any term, best first. A rare term counts for more than a common
 * one. Among equal matches the reader's own role comes first, then the more important, then the newer.
 */
export function searchMemory(state: TeamState, terms: readonly string[], own: MemoryScope, only = false): Card[] {
  const [ownLetter, globalLetter] = [scopeLetter(own), scopeLetter("global")];
  const all = state.memoryArchive.concat(Object.values(state.memory.byScope).flat().map(cardOf));
  const cards = only ? all.filter((card) => card[0] === ownLetter || card[0] === globalLetter) : all;
  const scores = new Float64Array(cards.length);
  const matched: number[] = [];
  for (const term of terms) {
    const holders: number[] = [];
    for (let at = 0; at < cards.length; at++) if (cards[at]?.includes(term, WORDS_START)) holders.push(at);
    const rarity = Math.log(1 + cards.length / holders.length);
    for (const at of holders) {
      if (scores[at] === 0) matched.push(at);
      scores[at] = (scores[at] ?? 0) + rarity * closeness(cards[at] ?? "", term);
    }
  }
  // Score, tie-breaker and index are packed into one number, since a typed array sorts fast with no comparator.
  const ranks = new Float64Array(
    matched.map((at) => {
      const card = cards[at] as Card;
      const standing = (card[0] === ownLetter ? 8 : 0) + Number(card[1]);
      return (Math.round((scores[at] ?? 0) * 1000) * 16 + standing) * cards.length + at;
    }),
  );
  return Array.from(ranks.sort().reverse(), (rank) => cards[rank % cards.length] as Card);
}
