/** Folds any text onto one line, cut to `width` characters. */
export function oneLine(text: string, width = Number.POSITIVE_INFINITY): string {
  return commandLine(text.replace(/[\s\p{Cc}]{2,}/gu, " "), width);
}

/** As `oneLine`, but runs of spaces stay, since a reader may copy the command. */
export function commandLine(command: string, width = Number.POSITIVE_INFINITY): string {
  const line = command.replace(/[\p{Cc}\u2028\u2029]+/gu, " ").trim();
  return line.length > width ? `${line.slice(0, width - 1).replace(/\p{Cs}$/u, "")}…` : line;
}

/** Drops colour codes and replaces whatever else could drive a terminal or reorder what it shows. */
export function printable(text: string): string {
  return text.replace(
    // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what this removes
    /\x1b\[[\d;]*m|\r(?=\n)|([\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069])/g,
    (_, other) => (other ? "\ufffd" : ""),
  );
}

/** For repeating a mistyped word, which may be part of a database's address. */
export function withoutPassword(word: string): string {
  return word.replace(/(?<=password\s*=).*|(?<=:\/\/[^\s/:@]*:).*(?=@)/g, "…");
}

export function indent(text: string, prefix = "  "): string {
  return prefix + text.replaceAll("\n", `\n${prefix}`);
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** The first few items, and how many more there are. */
export function some(items: readonly string[], most = 5): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function short(hash: string): string {
  return hash.slice(0, 8);
}

export function pascalCase(name: string): string {
  // Unicode classes take a millisecond to compile, which the names of roles need not cost every command.
  if (/^[a-z\d-]*$/.test(name)) return name.replace(/(?:^|-)+(.?)/g, (_, first: string) => first.toUpperCase());
  const words = name.normalize("NFC").match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  return words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join("");
}

/** Any text as one word of a shell command. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** For a command that someone reads: quoted only where it must be. */
export function shownWord(text: string): string {
  return /^[\w.:/@+-]+$/.test(text) ? text : shellWord(text);
}

/** Joins the lines that are present. */
export function lines(...parts: (string | false | undefined | null | readonly string[])[]): string {
  return parts
    .flat()
    .filter((part) => typeof part === "string")
    .join("\n");
}

/** Each line that holds anything, trimmed, with its number from 1. A file of any size is never split whole. */
export function* filledLines(text: string): Generator<{ line: string; number: number; offset: number }> {
  const ending = /\r\n?|\n/g;
  for (let number = 1, offset = 0; offset < text.length; number++) {
    const next = ending.test(text) ? ending.lastIndex : text.length;
    const line = text.slice(offset, next).trim();
    if (line !== "") yield { line, number, offset };
    offset = next;
  }
}

/** Aligns every column but the last. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, at) => (at === row.length - 1 ? cell : cell.padEnd(widths[at] ?? 0)))
      .join("  ")
      .trimEnd(),
  );
}

export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** For use inside quotes. All but letters, digits and plain punctuation becomes an entity, so no text is read as Mermaid. */
export function mermaidText(text: string): string {
  return oneLine(text, 60).replace(/[^\p{L}\p{N} .,:-]|:(?! )/gu, (mark) => `#${mark.codePointAt(0)};`);
}
