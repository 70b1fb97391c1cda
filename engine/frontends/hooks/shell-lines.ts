const PARAMETER = String.raw`\$(?:\$|(?:\\\n)*\{(?:[^{}]*\})?)`;
const IN_QUOTES = new RegExp(String.raw`\\[\s\S]|"|\$\(|${PARAMETER}`, "g");
const OUTSIDE = new RegExp(
  [
    String.raw`\\[\s\S]|\$'(?:\\[\s\S]|[^'\\])*'|'[^']*'|${PARAMETER}`,
    // A shell runs the lines before a quote that never ends.
    String.raw`(?<dropped>\$?'[\s\S]*|(?<=^|[\s;&|(])#[^\n]*|(?<=\s)\d(?=[<>]))`,
    // Arithmetic, and a here-string: neither starts a here-document.
    String.raw`\$\(\([^()]*\)\)|(?<=\s)\(\([^()]*\)\)|<<<`,
    String.raw`<<-?[ \t]*(?!\d)(?<end>(?:[^\s;&|<>()'"]|'[^'\n]*'|"[^"\n]*")+)`,
    '["()`\n]',
  ].join("|"),
  "g",
);
const FEEDS_A_SHELL = /(^|[\s;&|/])(ba|da|k|z)?sh( -\w+)* *$/;

/** Stands for text that only the shell will know. */
const UNKNOWN = "$_";

/** Where the script goes on after the line that ends a here-document. */
function pastDocument(script: string, start: number, end: string): number {
  for (let at = start; ; ) {
    const next = script.indexOf("\n", at) + 1;
    if (next === 0) return script.length;
    if (script.slice(at, next).trim() === end) return next;
    at = next;
  }
}

/**
 * A script in the form that shell-quote reads rightly. It takes a line break for a space and a here-document for words,
 * loses its place at a quote inside a quoted substitution, and throws on a space inside `${...}`.
 */
export function asOneLine(script: string): string {
  /** Each `"` and `(` that is open. */
  const open: string[] = [];
  /** How many of those are at or within the outermost substitution in quotes, whose text is left out. */
  let hidden = 0;
  let documents: string[] = [];
  let line = "";
  for (let at = 0; at < script.length; ) {
    const inQuotes = open.at(-1) === '"';
    const pattern = inQuotes ? IN_QUOTES : OUTSIDE;
    pattern.lastIndex = at;
    const match = pattern.exec(script);
    const [piece = ""] = match ?? [];
    const index = match?.index ?? script.length;
    const { end, dropped } = match?.groups ?? {};
    const shown = hidden === 0;
    const before = script.slice(at, index);
    let written = piece;
    at = index + piece.length;

    if (inQuotes ? piece === '"' : piece === ")") {
      open.pop();
      if (hidden > 0) hidden--;
    } else if (/^(\$?\(|")$/.test(piece)) {
      open.push(piece);
      if (hidden > 0 || inQuotes) hidden++;
      if (inQuotes) written = UNKNOWN;
    } else if (piece === "\n" || piece === "`") {
      written = " ; ";
      if (piece === "\n")
        [at, documents] = [documents.reduce((from, each) => pastDocument(script, from, each), at), []];
    } else if (end !== undefined) {
      written = " ";
      if (!FEEDS_A_SHELL.test(script.slice(Math.max(0, index - 20), index))) documents.push(end.replace(/['"\\]/g, ""));
    } else if (dropped !== undefined) written = "";
    else if (/^\$(?!'|\{\w+\})/.test(piece)) written = UNKNOWN;
    if (shown) line += before + written;
  }
  return open.includes('"') ? `${line} "` : line;
}
