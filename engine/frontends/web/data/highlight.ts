import type { RootContent } from "hast";

/** A piece of a line, and what kind of word it is. */
export type Token = [text: string, kind?: string];

/** Grammars are regular expressions, and some take far too long on a large or minified file. */
const MOST_CHARS = 200_000;
const LONG_LINE = /^.{2000}/m;

const loadGrammars = async () => (await import("./grammars.ts")).grammars;

/** The tokens of each line. The language is known by the file's name alone. */
export async function highlight(text: string, path: string): Promise<Token[][]> {
  const language = /[^./]*$/.exec(path)?.[0].toLowerCase() ?? "";
  const grammars = await loadGrammars();
  if (text.length > MOST_CHARS || LONG_LINE.test(text) || !grammars.registered(language))
    return text.split("\n").map((line) => [[line]]);
  const lines: Token[][] = [[]];
  const walk = (node: RootContent, kind?: string): void => {
    if (node.type === "element")
      for (const child of node.children)
        walk(child, /^hljs-([\w-]+)/.exec(String(node.properties.className))?.[1] ?? kind);
    for (const [at, piece] of (node.type === "text" ? node.value.split("\n") : []).entries()) {
      if (at > 0) lines.push([]);
      if (piece !== "") lines.at(-1)?.push(kind ? [piece, kind] : [piece]);
    }
  };
  for (const node of grammars.highlight(language, text).children) walk(node);
  return lines;
}
