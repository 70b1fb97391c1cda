import { oneLine } from "../../text.ts";

/** The lines of a commit's message. None is longer than commitlint allows, counted in bytes as a shell's hook may count. */

export const MOST_COLUMNS = 100;
const BODY_COLUMNS = 72;

/** No line of it can be read as one of the engine's trailers. */
export function inert(text: string): string {
  return text.replace(/(Teamwork)-(?=\w+ ?:)/gi, "$1 ");
}

function startOf(text: string, most: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(most)).read);
}

const LATER_CLAUSES = /^(.{20,}?)(?:[,;] | (?:so that|because|which|instead of|rather than) )/;

/** Cut before a clause if it can be, and else at a space. */
export function shortened(text: string, columns: number): string {
  if (text.length <= columns && startOf(text, MOST_COLUMNS) === text) return text;
  const start = startOf(text.slice(0, columns - 1).replace(/\p{Cs}$/u, ""), MOST_COLUMNS - 3);
  const whole = LATER_CLAUSES.exec(start)?.[1]?.replace(/,$/, "");
  if (whole && whole.split(" ").length > 3 && whole.split("(").length === whole.split(")").length) return whole;
  return `${start.replace(/(?<=.{30}) \S*$/, "")}…`;
}

/** `indent` goes before every line but the first. */
export function wrapped(text: string, columns = BODY_COLUMNS, indent = ""): string {
  const all: string[] = [];
  for (let rest = inert(oneLine(text, 2000)); rest !== ""; ) {
    const most = startOf(rest, MOST_COLUMNS - indent.length);
    const fits = most === rest && rest.length <= columns;
    const space = [most.lastIndexOf(" ", columns), most.indexOf(" ")].find((at) => at > 0);
    const line = fits ? rest : most.slice(0, space);
    all.push(line);
    rest = rest.slice(line.length).trimStart();
  }
  return all.join(`\n${indent}`);
}

export function trailer(line: string): string {
  return wrapped(line, MOST_COLUMNS, " ");
}

const TRAILER = /^[A-Za-z][\w-]*: +\S/;

/** Conventional commits have these too, and git takes no paragraph that holds one for trailers. */
const FOOTER = /^(BREAKING CHANGES?: |[A-Za-z][\w-]* #\d)/;

/** The engine's own, and those that say where one commit of a task's branch stood. */
const NOT_KEPT = /^(teamwork-.*?|task|role|goal|status|result) ?:/i;

function entriesOf(message: string): string[] {
  const paragraphs = message
    .trim()
    .split(/\r?\n\s*\n/)
    .slice(1);
  return paragraphs.flatMap((text, at) => {
    const entries = text.replace(/\r?\n[ \t]+/g, " ").split(/\r?\n/);
    const isEntry = (line: string): boolean => TRAILER.test(line) || FOOTER.test(line);
    if (entries.every(isEntry) && paragraphs.slice(at + 1).every((later) => isEntry(later))) return entries;
    const signed = at === paragraphs.length - 1 && /^Signed-off-by: /im.test(text) ? entries.filter(isEntry) : [];
    const breaking = /^BREAKING[ -]CHANGES?: .*(\r?\n(?![\w-]+(: | #)).+)*/m.exec(text)?.[0];
    return breaking ? [breaking, ...signed.filter((line) => !breaking.startsWith(line))] : signed;
  });
}

/** What the commits of a branch end with, each once. Sign-offs come last, where git and its users look for them. */
export function endingsOf(messages: readonly string[]): { footers: string[]; trailers: string[] } {
  const all = [...new Set(messages.flatMap(entriesOf).map((entry) => oneLine(entry)))];
  // Gerrit takes one.
  const changeId = all.find((entry) => /^Change-Id:/i.test(entry));
  const kept = all.filter((entry) => !NOT_KEPT.test(entry) && (entry === changeId || !/^Change-Id:/i.test(entry)));
  const isSignOff = (entry: string): number => Number(/^Signed-off-by:/i.test(entry));
  return {
    footers: kept.filter((entry) => FOOTER.test(entry)),
    trailers: kept.filter((entry) => !FOOTER.test(entry)).toSorted((a, b) => isSignOff(a) - isSignOff(b)),
  };
}
