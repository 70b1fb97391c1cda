import type { CommitDraft } from "../../project/commit-style.ts";
import { ledgerTrailer, TASK_TRAILER } from "../../system/git/trailers.ts";
import { briefOfTask } from "../../team/briefs/state.ts";
import { type CommitStyle, TYPED } from "../../team/commits/style.ts";
import { asSubject, changeTitled, subjectsFor } from "../../team/commits/subjects.ts";
import { endingsOf, trailer, wrapped } from "../../team/commits/text.ts";
import type { Approved } from "../../team/landing/rules.ts";
import type { TeamState } from "../../team/state.ts";
import type { Task } from "../../team/tasks/task.ts";
import { oneLine } from "../../text.ts";

export interface CommitParts {
  task: string;
  subject?: string;
  type?: string;
  deliverable?: string;
  area?: string;
  why?: string;
  role?: string;
  goal?: string;
  status?: string;
  result?: string;
}

/** What a task's commits are written from, besides the task. */
interface Surroundings {
  style: CommitStyle;
  paths: readonly string[];
  about?: string;
  own?: readonly string[];
}

/** All the words in which its ticket may be named. */
export function wordsAbout({ briefs }: TeamState, task: Task & { body?: string }, base: string): string {
  return [task.title, task.body, briefOfTask(briefs, task)?.text, base].join("\n");
}

function paragraphs(...all: string[][]): string {
  return all
    .map((each) => each.join("\n"))
    .filter(Boolean)
    .join("\n\n");
}

/** What its author leaves out comes from the task. A type that is given asks for a conventional commit. */
export function workMessage(task: Task, parts: CommitParts, { style, ...around }: Surroundings): CommitDraft {
  const { subject, why = "", role, goal, status, result } = parts;
  const titled = changeTitled(task.title, { type: task.bug || task.trouble ? "fix" : "feat", area: task.area });
  const { type = titled.type, area = titled.area, deliverable: summary = titled.summary } = parts;
  const subjects = subjectsFor({ ...titled, ...around, type, area, summary, task: task.id }, style);
  const isTyped = (each: string): number => Number(parts.type !== undefined && TYPED.test(each));
  const fields = Object.entries({ Task: task.id, Role: role, Goal: goal, Status: status, Result: result });
  return {
    subjects: subject ? [asSubject(subject)] : subjects.toSorted((a, b) => isTyped(b) - isTyped(a)),
    rest: paragraphs(
      [wrapped(why)],
      fields.flatMap(([name, value]) => (value ? trailer(`${name}: ${oneLine(value, 500)}`) : [])),
    ),
    signOff: style.signOff,
  };
}

/** A git host closes the issue that follows one of these words, once the commit is merged. */
const CLOSING =
  /\b((?:clos|resolv)(?:e[sd]?|ing)|(?:fix|implement)(?:e?[sd]|ing)?|reopen(?:s|ed)?):?\s+(?:issues?\s+)?((?:[\w./-]+)?[#!]\d+|GH-\d+|https?:\S+\/issues\/\d+)/gi;

interface LandingFacts extends Surroundings {
  ledgerId: string;
  /** From the first round: later ones are rework, and say nothing of what the change is. */
  note: string;
  subjects: readonly string[];
  /** Of all the commits on its branch. */
  messages: readonly string[];
}

/** The type comes from the first conventional commit on the branch, or else from the kind of task. */
export function landingMessage(task: Approved, facts: LandingFacts): CommitDraft {
  const { style, paths, about, note, ledgerId } = facts;
  // On a brief's own branch, which issue to close is for its pull request to say.
  const closingNothing = (text: string, as = "$1 (see $2)"): string =>
    task.base === undefined ? text : text.replace(CLOSING, as);
  const own = task.merges || task.reverts ? [] : facts.subjects.filter(Boolean).map((each) => closingNothing(each));
  const types = own.flatMap((each) => TYPED.exec(each)?.[1]?.toLowerCase() ?? []);
  const usual = task.bug
    ? "fix"
    : (types.find((each) => each === "feat" || each === "fix") ?? types[0] ?? (task.trouble ? "fix" : "feat"));
  // The title of a task that the engine filed names the trouble. Its author's commit names the change.
  const title = (task.trouble && own.find((each) => TYPED.test(each))) || closingNothing(task.title);
  const change = changeTitled(title, { type: task.merges ? "chore" : usual, area: task.area });
  const { subject } = task.submission;
  const offered = subjectsFor({ ...change, paths, about, own, task: task.id }, style);
  const { footers, trailers } = endingsOf(facts.messages);
  return {
    subjects: [...new Set([subject ? asSubject(closingNothing(subject)) : [], offered].flat())],
    rest: paragraphs(
      [wrapped(closingNothing(note))],
      footers.map((each) => wrapped(closingNothing(each))),
      [
        `Teamwork-Author: ${task.owner}`,
        `Teamwork-Reviewer: ${wrapped(task.passes?.join(", ") ?? "none (exempt)", 60, " ")}`,
        `${TASK_TRAILER}: ${task.id}`,
        ledgerTrailer(ledgerId, task.approval),
        ...trailers.map((each) => trailer(closingNothing(each, "Refs: $2"))),
      ],
    ),
    signOff: style.signOff,
  };
}
