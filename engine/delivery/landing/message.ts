import { ledgerTrailer, TASK_TRAILER } from "../../system/git/trailers.ts";
import type { Approved } from "../../team/landing/rules.ts";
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

function subject(type: string, area: string | undefined, text: string): string {
  return oneLine(`${type}${area ? `(${area})` : ""}: ${text}`, 100);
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

export function workMessage({ type, area, deliverable, why, task, role, goal, status, result }: CommitParts): string {
  const fields = Object.entries({ Task: task, Role: role, Goal: goal, Status: status, Result: result });
  return compose(
    subject(type, area, deliverable),
    why,
    fields.map(([name, value]) => value && `${name}: ${oneLine(value, 500)}`),
  );
}

/** The type comes from the first conventional commit on the branch, or else from the kind of task. */
export function landingMessage(task: Approved, ledgerId: string, subjects: readonly string[]): string {
  const conventional = new RegExp(`^(${COMMIT_TYPES.join("|")})(\\([^)]*\\))?!?: `);
  const types = subjects.flatMap((each) => conventional.exec(each)?.[1] ?? []);
  const type = task.bug ? "fix" : (types.find((each) => each === "feat" || each === "fix") ?? types[0] ?? "feat");
  // Conventional subjects start in lower case, and commit hooks commonly insist on it.
  const title = task.title.replace(/(?<=^(?:[a-z]+(?:\([^)]*\))?!?: )?)\p{Lu}(?=\p{Ll}*(\s|$))/u, (first) =>
    first.toLowerCase(),
  );
  return compose(
    conventional.test(task.title) ? oneLine(title, 100) : subject(type, task.area, title),
    task.submission.note,
    [
      `Teamwork-Author: ${task.owner}`,
      `Teamwork-Reviewer: ${task.passes?.join(", ") ?? "none (exempt)"}`,
      `${TASK_TRAILER}: ${task.id}`,
      ledgerTrailer(ledgerId, task.approval),
    ],
  );
}
