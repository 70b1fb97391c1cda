const FILLER = new Set("a an the of for in on at by with and or is be it its this that please".split(" "));
const WORD = /[\p{L}\p{N}\p{M}]+[+#]*/gu;
/** With the mark that each puts on the word after it. */
const DIRECTION = new Map(Object.entries({ to: ">", into: ">", from: "<" }));

/** Makes "tests", "testing" and "tested" compare equal. The result is never shown. */
export function stem(word: string): string {
  return /^[a-z]{4,}$/.test(word) ? word.replace(/(?<=...)(?:ing|ed|es|e|(?<!s)s)$/, "") : word;
}

/** Without filler. */
function wordsOf(title: string): string[] {
  const words = title.normalize("NFKC").toLowerCase().match(WORD) ?? [];
  return words.filter((word) => !FILLER.has(word));
}

/** The words that carry a title's meaning, in order. */
export function keyWords(title: string): string[] {
  return wordsOf(title).filter((word) => !DIRECTION.has(word));
}

/** The same for titles that differ only in order, case, endings and filler. "CSV to JSON" is not "JSON to CSV". */
export function meaningOf(title: string): string[] {
  const marked = new Set<string>();
  let mark = "";
  for (const word of wordsOf(title)) {
    if (!DIRECTION.has(word)) marked.add(mark + stem(word));
    mark = DIRECTION.get(word) ?? "";
  }
  return [...marked].sort();
}
