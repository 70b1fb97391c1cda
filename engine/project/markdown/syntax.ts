import { oneLine, printable } from "../../text.ts";

const PLAIN = /^[A-Za-z\d.,:;'"()/?!@#%+=-]+(?: [A-Za-z\d.,:;'"()/?!@#%+=-]+)*$/;

/** The pattern is made here, on first use: its Unicode classes would cost every write half a millisecond. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(
    /[\\`*[\]<>|~]|\$(?=\$)|(?<=\$)\$|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu,
    "\\$&",
  );
}

/** Any text as one line of Markdown that shows as that text. */
export function inline(text: string, width = Infinity): string {
  return text.length <= width && PLAIN.test(text) ? text : escapeMarkup(oneLine(text, width));
}

/** Any text as a block quote, line for line, in which nothing can start a list, a heading or a record. */
export function quote(text: string, indent = ""): string {
  const escaped = escapeMarkup(text).replace(
    /^([ \t]*\d*)([-+=#]|(?<=\d)[.)](?= |$))/gm,
    (all, lead: string, mark: string) => (/\d/.test(lead) === /[.)]/.test(mark) ? `${lead}\\${mark}` : all),
  );
  return escaped
    .split("\n")
    .map((line) => `${indent}> ${line}`.trimEnd())
    .join("\n");
}

/** Cells must be escaped already. */
export function markdownTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
  ifEmpty: string,
): string {
  if (rows.length === 0) return ifEmpty;
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function page(title: string, ...blocks: (string | false | undefined)[]): string {
  return `${[`# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}
