import parse from "shell-quote/parse.js";
import { shellWord } from "../../../text.ts";

interface Simple {
  words: string[];
  /** Its failure is swallowed, as by `|| true`. */
  isHidden: boolean;
  /** It means the same by itself: it has no variable, and its line has no operator but `&&` and `;`. */
  standsAlone: boolean;
}

/** Marks a word that the shell is to expand, which no text can hold. */
const GLOB = "\0";

export function commandOf(words: readonly string[]): string {
  const quoted = (word: string): string => (/^[\w.,:/@+=%^-]+$/.test(word) ? word : shellWord(word));
  const written = (word: string): string => {
    if (word.endsWith(GLOB))
      return /^[\w.,/*?-]+$/.test(word.slice(0, -1)) ? word.slice(0, -1) : shellWord(word.slice(0, -1));
    const [, name = "", value = word] = /^([\w-]+=)(.+)/s.exec(word) ?? [];
    return name + quoted(value);
  };
  return words.map(written).join(" ");
}

function entriesOf(line: string): ReturnType<typeof parse> {
  try {
    return parse(line, (name) => (name === "" ? "$" : `\${${name}}`));
  } catch {
    // Its words may still show what it does.
    return parse(line.replace(/[${}]/g, " "));
  }
}

function commandsOnLine(line: string): Simple[] {
  const entries = entriesOf(line);
  const operators = entries.flatMap((entry) => (typeof entry === "object" && "op" in entry ? entry.op : []));
  const isPlain = operators.every((op) => ["&&", ";", "glob"].includes(op));
  const isHidden = /(\|\|\s*(true|:|exit 0|echo [^;&|]*)|;\s*(true|exit 0))\s*$/.test(line);
  const commands: string[][] = [[]];
  for (const entry of entries) {
    if (typeof entry === "string") commands.at(-1)?.push(entry);
    else if ("pattern" in entry) commands.at(-1)?.push(entry.pattern + GLOB);
    else if ("op" in entry) commands.push(/[<>]/.test(entry.op) ? ["tee"] : []);
  }
  return commands
    .filter((words) => words.length > 0 && !(words[0] === "tee" && !/^[~/$]/.test(words[1] ?? "")))
    .map((words) => ({ words, isHidden, standsAlone: isPlain && !words.some((word) => /[$`]|^~/.test(word)) }));
}

/** The simple commands of a script, in order, whatever conditions and loops they stand in. */
export function commandsIn(script: string): Simple[] {
  return script
    .replace(/\\\r?\n|(?<=&&|\|)[ \t]*\r?\n/g, " ")
    .split(/\r?\n/)
    .flatMap(commandsOnLine);
}

/** Whether its commands run one after another, each once. */
export function isStraight(script: string): boolean {
  return !/(^|[;&]\s*)\s*(if|for|while|until|case|function|\w+\s*\(\))(\s|$)|<</m.test(script);
}
