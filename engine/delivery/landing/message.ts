import { ledgerTrailer, TASK_TRAILER } from "../../system/git/trailers.ts";
import type { Approved } from "../../team/landing/rules.ts";
import type { Task } from "../../team/tasks/task.ts";
import { oneLine } from "../../text.ts";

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

export interface CommitParts {
  type: string;
  deliverable: string;
  task: string;
  area?: string;
  why?: string;
  role?: string;
  goal?: string;
  status?: string;
  result?: string;
}

/** A text that begins by naming its type, as in "fix: fix the crash" or "fix: fix: crash", loses that word. */
function subject(type: string, area: string | undefined, text: string): string {
  const said = new RegExp(`^(?:(?:${type}(?:e?[sd]|ing)?|bug ?fix)(?:\\([^)]*\\))?!?(?: ?: *| - | ))+(?=\\S)`, "i");
  const rest = text.trim().replace(said, "");
  return oneLine(`${type}${area ? `(${area})` : ""}: ${rest}`, 100);
}

/** Free text is wrapped into a paragraph that no line of can be read as one of the engine's trailers. */
function paragraph(text: string | undefined): string | undefined {
  const safe = oneLine(text ?? "", 2000).replace(/(Teamwork)-(?=\w+ ?:)/gi, "$1 ");
  return safe.replace(/(?=.{73})(.{1,72}) /g, "$1\n") || undefined;
}

function compose(first: string, body: string | undefined, trailers: (string | undefined)[]): string {
  const blocks = [first, paragraph(body), trailers.filter(Boolean).join("\n")];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

const CONVENTIONAL = new RegExp(`^(${COMMIT_TYPES.join("|")})(?:\\(([^)]*)\\))?(!?): +`, "i");

/** Conventional subjects start in lower case, and commit hooks commonly insist on it. */
function lowered(text: string): string {
  return text.replace(/^\p{Lu}(?=\p{Ll}*(\s|$))/u, (letter) => letter.toLowerCase());
}

/** What its author leaves out of a commit's subject comes from the task. */
export function subjectOf(task: Task, given: Partial<CommitParts>): Pick<CommitParts, "type" | "deliverable"> {
  const [prefix = "", named = task.bug || task.trouble ? "fix" : "feat"] = CONVENTIONAL.exec(task.title) ?? [];
  const { type = named.toLowerCase(), deliverable = lowered(task.title.slice(prefix.length)) } = given;
  return { type, deliverable };
}

export function workMessage({ type, area, deliverable, why, task, role, goal, status, result }: CommitParts): string {
  const fields = Object.entries({ Task: task, Role: role, Goal: goal, Status: status, Result: result });
  return compose(
    subject(type, area, deliverable),
    why,
    fields.map(([name, value]) => value && `${name}: ${oneLine(value, 500)}`),
  );
}

/** A git host closes the issue that follows one of these words, once the commit is merged. */
const CLOSING =
  /\b((?:clos|resolv)(?:e[sd]?|ing)|(?:fix|implement)(?:e?[sd]|ing)?|reopen(?:s|ed)?):?\s+(?:issues?\s+)?((?:[\w./-]+)?[#!]\d+|GH-\d+|https?:\S+\/issues\/\d+)/gi;

/** On a brief's own branch, which issue to close is for its pull request to say. */
function closingNothing({ base }: Approved, text: string): string {
  return base === undefined ? text : text.replace(CLOSING, "$1 (see $2)");
}

/** The type comes from the first conventional commit on the branch, or else from the kind of task. */
export function landingMessage(task: Approved, note: string, ledgerId: string, subjects: readonly string[]): string {
  const types = subjects.flatMap((each) => CONVENTIONAL.exec(each)?.[1]?.toLowerCase() ?? []);
  const usual = task.bug
    ? "fix"
    : (types.find((each) => each === "feat" || each === "fix") ?? types[0] ?? (task.trouble ? "fix" : "feat"));
  // The title of a task that the engine filed names the trouble. Its author's commit names the change.
  const own = task.trouble && !task.merges ? subjects.find((each) => CONVENTIONAL.test(each)) : undefined;
  const title = closingNothing(task, own ?? task.title);
  const [prefix = "", type = task.merges ? "chore" : usual, area = task.area, breaking] =
    CONVENTIONAL.exec(title) ?? [];
  const first = subject(type.toLowerCase(), area, title.slice(prefix.length))
    .replace(/(?<=^[a-z]+(?:\([^)]*\))?: ).*/, lowered)
    .replace(/(?<=^[a-z]+(?:\([^)]*\))?):/, `${breaking ?? ""}:`);
  return compose(first, closingNothing(task, note), [
    `Teamwork-Author: ${task.owner}`,
    `Teamwork-Reviewer: ${task.passes?.join(", ") ?? "none (exempt)"}`,
    `${TASK_TRAILER}: ${task.id}`,
    ledgerTrailer(ledgerId, task.approval),
  ]);
}
