import { parse, stringify, TomlError } from "smol-toml";
import { badSettings, leavesOf, nested, type Setting, type SettingsFormat } from "./entry.ts";
import { newlineOf } from "./user-file.ts";

// No TOML library keeps comments, so an edit is made to the text, and taken only if the parser sees that one change.

function tryParse(text: string): unknown {
  try {
    return parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    if (error instanceof TomlError) return error;
    throw error;
  }
}

function differsBy(entry: Setting, without: string, within: string): boolean {
  const [before, after] = [tryParse(without), tryParse(within)];
  if (before instanceof TomlError || after instanceof TomlError) return false;
  return leavesOf(after) === leavesOf(before, nested(entry.keys, entry));
}

/** The ways to write an entry, largest first: a table of its own, a key under a header, or an item in a list. */
function spellings(text: string, entry: Setting): { after: RegExp; insert: string }[] {
  const newline = newlineOf(text);
  const table = stringify(nested(entry.keys, entry)).trim().replaceAll("\n", newline);
  const own = { after: /$/g, insert: newline + table + newline };
  if (!entry.item) return [own];
  return [
    own,
    { after: /^[ \t]*\[.*/gm, insert: table.slice(table.indexOf(newline)) },
    { after: /(?<![\w-])[\w-]+["']?[ \t]*=[ \t]*\[/g, insert: `${JSON.stringify(entry.value)}, ` },
  ];
}

export const toml: SettingsFormat = {
  blank: "",

  parse(text, file) {
    const settings = tryParse(text);
    if (settings instanceof TomlError) throw badSettings(file, `line ${settings.line} is not valid TOML`);
    return settings;
  },

  add: (text, entry) =>
    spellings(text, entry)
      .flatMap(({ after, insert }) =>
        [...text.matchAll(after)]
          // Each try parses the whole file, which may have thousands of tables.
          .filter(([found]) => found === "" || entry.keys.some((key) => found.includes(key)))
          .map((match) => match.index + match[0].length)
          .map((at) => text.slice(0, at) + insert + text.slice(at)),
      )
      .find((edited) => differsBy(entry, text, edited)),

  remove: (text, entry, found) =>
    spellings(text, entry)
      .slice(entry.item ? found : 0)
      .flatMap(({ insert }) => [insert, insert.trim()])
      .map((inserted) => text.replace(inserted, ""))
      .find((edited) => differsBy(entry, edited, text)),
};
