/** How a project writes its commits' subjects, as a pattern such as `{area}: {Summary}`. */

export const COMMIT_TYPES = [
  "feat",
  "fix",
  "docs",
  "test",
  "refactor",
  "perf",
  "build",
  "ci",
  "chore",
  "style",
  "revert",
] as const;

export const CONVENTIONAL = "{type}({area}): {summary}";
export const PLAIN = "{Summary}";

/** What `Commit.Subject` takes besides a pattern. */
export const NAMED_PATTERNS: Record<string, string | undefined> = { conventional: CONVENTIONAL, plain: PLAIN };

export const PLACEHOLDER = /\{(type|area|ticket|task|summary|Summary)\}/g;

export function isSubjectSetting(text: string): boolean {
  if (text === "auto" || Object.hasOwn(NAMED_PATTERNS, text)) return true;
  return /\{[sS]ummary\}/.test(text) && /^[^{}\n]{0,60}$/.test(text.replace(PLACEHOLDER, ""));
}

export interface CommitStyle {
  /** None where the history agrees on a form that the engine cannot write, such as one with an emoji for each kind. */
  pattern?: string;
  /** A setting gives it, so no other is tried. */
  isStated?: boolean;
  /** Recent subjects of that form. */
  examples: string[];
  signOff?: boolean;
}

export const TYPED = new RegExp(`^(${COMMIT_TYPES.join("|")})(?:\\(([^)]*)\\))?(!?): +`, "i");

const FORMS: [opening: RegExp, name: "ticket" | "area"][] = [
  [/^(\[?)([A-Z][A-Z\d]+-\d+)(\]?:? (?:- )?)/, "ticket"],
  [/^(\[)([\w./, -]{1,30})(\]:? )/, "area"],
  [/^()([\w./,*{}@-]{1,40})(: )/, "area"],
];

interface ReadSubject {
  pattern?: string;
  area?: string;
  ticket?: string;
}

export function readSubject(subject: string): ReadSubject {
  const typed = TYPED.exec(subject);
  if (typed) return { pattern: CONVENTIONAL, area: typed[2] };
  const summaryAt = (at: number): string => (/^\p{Ll}/u.test(subject.slice(at)) ? "{summary}" : "{Summary}");
  for (const [opening, name] of FORMS) {
    const [all, before, value, after] = opening.exec(subject) ?? [];
    if (all) return { pattern: `${before}{${name}}${after}${summaryAt(all.length)}`, [name]: value };
  }
  return /^[\p{L}\p{N}`"']/u.test(subject) ? { pattern: summaryAt(0) } : {};
}

/** Tools write these the same in every project. */
const STOCK = /^(Merge |Revert "|Bump \S+ from |Initial commit$|(fixup|squash)! |v?\d+\.\d+\S*$)/i;

const FEWEST_SUBJECTS = 3;
const MOST_EXAMPLES = 3;

/** The form that most of these subjects have, the latest first. A history that shows none gets conventional commits. */
export function styleShownBy(history: readonly string[]): CommitStyle {
  const subjects = history.filter((subject) => subject !== "" && !STOCK.test(subject));
  if (subjects.length < FEWEST_SUBJECTS) return { pattern: CONVENTIONAL, examples: [] };
  const byPattern = new Map<string | undefined, string[]>();
  for (const subject of subjects) {
    const { pattern } = readSubject(subject);
    byPattern.set(pattern, [...(byPattern.get(pattern) ?? []), subject]);
  }
  const [pattern, examples = []] = [...byPattern].toSorted((a, b) => b[1].length - a[1].length)[0] ?? [];
  return { pattern, examples: examples.slice(0, MOST_EXAMPLES) };
}
