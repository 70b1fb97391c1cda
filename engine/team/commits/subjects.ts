import { oneLine } from "../../text.ts";
import { CONVENTIONAL, type CommitStyle, PLACEHOLDER, PLAIN, readSubject, TYPED } from "./style.ts";
import { inert, MOST_COLUMNS, shortened } from "./text.ts";

/** What a commit does, in the parts that any style of subject is made of. */
export interface Change {
  type: string;
  area?: string;
  isBreaking?: boolean;
  summary: string;
  task?: string;
  /** The files that it changes, which name its area where a style needs one. */
  paths?: readonly string[];
  /** Where a ticket may be named: the task, its brief and its branch. */
  about?: string;
  /** The subjects that its author wrote, oldest first. */
  own?: readonly string[];
}

/** Tools that wrap a body at 72 columns hold a subject to the same. */
const USUAL_COLUMNS = 72;

/** A title may be a conventional subject already. */
export function changeTitled(title: string, usual: Pick<Change, "type" | "area">): Change {
  const [prefix = "", type = usual.type, area = usual.area, breaking] = TYPED.exec(title) ?? [];
  return { type: type.toLowerCase(), area, isBreaking: Boolean(breaking), summary: title.slice(prefix.length) };
}

/** A name such as HTTP or GitHub keeps its capital. */
function lowered(text: string): string {
  return text.replace(/^\p{Lu}(?=[\p{Ll}\p{N}'’-]*([\s,:]|$))/u, (letter) => letter.toLowerCase());
}

function raised(text: string): string {
  return text.replace(/^\p{Ll}(?=[\p{Ll}'’-]*([\s,:]|$))/u, (letter) => letter.toUpperCase());
}

/** A text that begins by naming its type, as in "fix: fix the crash" or "fix: fix: crash", loses that word. */
function withoutType(type: string, text: string): string {
  const said = new RegExp(`^(?:(?:${type}(?:e?[sd]|ing)?|bug ?fix)(?:\\([^)]*\\))?!?(?: ?: *| - | ))+(?=\\S)`, "i");
  return text.replace(said, "");
}

const HOLDERS = /^(src|lib|libs|source|packages|apps|crates|pkg|internal|cmd|modules|tests?|specs?|__tests__)$/i;

/** The first telling folder of most of the files, or the name of a file that has none. */
function areaOf(paths: readonly string[]): string | undefined {
  const code = paths.filter((path) => !/(^|[/._-])(tests?|specs?)([/._-]|$)/i.test(path));
  const names = (code.length > 0 ? code : paths).slice(0, 100).map((path) => {
    const name = path.split("/").find((part) => !HOLDERS.test(part)) ?? path;
    return name.replace(/^\.|(?<=.)\..*/g, "");
  });
  const times = (name: string): number => names.filter((each) => each === name).length;
  return names.toSorted((a, b) => times(b) - times(a))[0];
}

/** One of the history's own tracker, where that shows, since `UTF-8` and `AC-1` have the form of a ticket too. */
function ticketIn(text: string, { examples }: CommitStyle): string | undefined {
  const keys = examples.flatMap((each) => readSubject(each).ticket?.replace(/-\d+$/, "") ?? []);
  const key = keys.length > 0 ? keys.join("|") : "(?!(?:AC|TS|UTF|SHA|ISO|RFC|CVE)-)[A-Z][A-Z\\d]+";
  return new RegExp(`\\b(?:${key})-\\d+\\b`, keys.length > 0 ? "i" : "").exec(text)?.[0].toUpperCase();
}

/** Gives nothing where the pattern needs what the change lacks. An area in brackets is left out instead. */
function written(pattern: string, change: Change, style: CommitStyle): string | undefined {
  const { type, isBreaking, task, paths = [], about = "", own = [] } = change;
  const isTyped = pattern.includes("{type}");
  const authors = own.map(readSubject).find((each) => each.pattern === pattern);
  const area = change.area ?? authors?.area ?? (pattern.includes("({area})") ? undefined : areaOf(paths));
  const ticket = authors?.ticket ?? ticketIn(`${change.summary}\n${about}`, style);
  const whole = oneLine(change.summary).replace(/(?<=[^.\s])\.$/, "");
  const rest =
    ticket && pattern.includes("{ticket}") ? whole.replace(new RegExp(`^\\[?${ticket}\\]?[: -]+`), "") : whole;
  const text = isTyped ? withoutType(type, rest) : type === "revert" ? `revert ${lowered(rest)}` : rest;
  const values: Record<string, string | undefined> = {
    type,
    area,
    ticket,
    task,
    summary: lowered(text),
    Summary: raised(text),
  };
  const form = (area ? pattern : pattern.replace("({area})", "")).replace(
    /(?<=\{type\}(\(\{area\}\))?):/,
    isBreaking ? "!:" : ":",
  );
  if ([...form.matchAll(PLACEHOLDER)].some(([, name = ""]) => !values[name])) return undefined;
  const subject = form.replace(PLACEHOLDER, (_, name: string) => values[name] ?? "");
  return shortened(inert(oneLine(subject)), USUAL_COLUMNS);
}

export function asSubject(text: string): string {
  return shortened(inert(oneLine(text)), MOST_COLUMNS);
}

/** The subjects to offer a project's hooks, the likeliest first. With no hook, the first is used. */
export function subjectsFor(change: Change, style: CommitStyle): string[] {
  const { pattern, isStated } = style;
  const [authors] = (change.own ?? []).map(asSubject);
  const usual = pattern ? written(pattern, change, style) : authors;
  if (usual && isStated) return [usual];
  const conventional = written(CONVENTIONAL, change, style) ?? "";
  // Commitlint's usual rules take no capital to begin with, and a project's may list its scopes.
  const strict = conventional.replace(
    /^(\w+)(?:\([^)]*\))?(!?: )(\S*)/,
    (_, type, mark, word) => type + mark + word.toLowerCase(),
  );
  const plain = written(PLAIN, change, style);
  const all =
    pattern === CONVENTIONAL ? [usual, strict, authors, plain] : [usual, authors, plain, conventional, strict];
  return [...new Set(all.filter((each): each is string => Boolean(each)))];
}
