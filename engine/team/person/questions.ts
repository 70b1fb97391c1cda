import { badInput, cannotAnswer, refusal } from "../../failure.ts";
import { oneLine, some } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { escalateCommand } from "../messages/address.ts";
import { isOnRoster } from "../roster/names.ts";
import { hasRight } from "../roster/roles.ts";
import type { TeamState } from "../state.ts";
import { findOpenTask } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import { type Created, requireRight, type Turn } from "../turn.ts";
import type { PersonAnswer, Question, QuestionTerms } from "./state.ts";

/** Starts the reason of a task that a question blocked, and that its answer therefore frees. */
const BLOCKED = "It waits for the person's answer to";

/** Options that are numbers themselves get no second numbering. */
function areNumbered(options: readonly string[]): boolean {
  return !options.some((each) => /^\d+$/.test(each));
}

export function optionLines(options: readonly string[], recommend?: string): string[] {
  const lead = (at: number): string => (areNumbered(options) ? `${at + 1}.` : "-");
  return options.map((each, at) => `  ${lead(at)} ${oneLine(each)}${each === recommend ? " (recommended)" : ""}`);
}

/** The option that a text stands for: itself in any letter case, or its number. */
export function optionNamed(options: readonly string[], text: string): string | undefined {
  const typed = text.trim().toLowerCase();
  return (
    options.find((each) => each.toLowerCase() === typed) ??
    options.find((_, at) => String(at + 1) === typed && areNumbered(options))
  );
}

/** The answer, with the option that it names written out. */
export function asOption(given: PersonAnswer, options: readonly string[] = []): PersonAnswer {
  return { ...given, text: optionNamed(options, given.text) ?? given.text };
}

/** Checks no right. A task in review is not blocked, since that would void its submission. */
export function putQuestion(turn: Turn, terms: QuestionTerms): Created {
  const { state } = turn;
  const base = state.briefBranches.length > 0 && terms.quoted === undefined ? turn.base : undefined;
  const id = nextId(state.ids, "Q");
  const events: TeamEvent[] = [{ type: "question.asked", question: id, base, ...terms }];
  const task = terms.task === undefined ? undefined : findOpenTask(state, terms.task);
  if (task && task.status !== "review" && task.status !== "blocked")
    events.push({ type: "task.blocked", task: task.id, reason: `${BLOCKED} ${id}.` });
  return { id, events };
}

/** Asking again what is still open changes nothing. */
export function decideAsk(turn: Turn, terms: Omit<QuestionTerms, "dispute">): Created {
  const { state, by } = turn;
  if (!hasRight(by, "direct")) {
    const hint = `Raise it with your manager: \`${escalateCommand(state.roster, by)}\`.`;
    throw refusal("not-permitted", `${by} may not ask the person: only the CEO does.`, hint);
  }
  const { options = [] } = terms;
  const recommend = options.length > 0 && terms.recommend ? optionNamed(options, terms.recommend) : terms.recommend;
  if (terms.recommend && !recommend) {
    const hint = `Recommend one of: ${oneLine(some(options, 10), 300)}.`;
    throw badInput(`--recommend "${oneLine(terms.recommend, 80)}" is not among the options.`, hint);
  }
  const wanted = { ...terms, recommend };
  const gist = (each: QuestionTerms): string => JSON.stringify([each.text, each.options, each.recommend, each.task]);
  const same = Object.values(state.questions).find((each) => gist(each) === gist(wanted));
  return same ? { id: same.id, events: [] } : putQuestion(turn, wanted);
}

export function findQuestion(state: TeamState, id: string): Question {
  const question = state.questions[id] ?? Object.values(state.questions).find(({ dispute }) => dispute === id);
  if (question) return question;
  const hint = "Run `teamwork ask list` for those that are open.";
  const last = state.past(id).at(-1)?.event.type;
  if (last === "question.withdrawn") throw refusal("question-closed", `${id} is already withdrawn.`, hint);
  if (last) {
    const correct = `The person changes an answer with \`teamwork answer ${id} "<answer>" --correct\`.`;
    throw refusal("question-closed", `${id} is already answered.`, correct);
  }
  throw cannotAnswer("unknown-question", `There is no question ${id}.`, hint);
}

export function backToHolder({ state }: Turn, { id: task, owner: lane }: Task): TeamEvent {
  return lane && isOnRoster(state.roster, lane)
    ? { type: "task.assigned", task, lane }
    : { type: "task.released", task };
}

/** Gives the question's task back to its holder, unless something else blocks it too. */
export function unblocking(turn: Turn, { id, task: about }: Question): TeamEvent[] {
  const { state } = turn;
  const task = about === undefined ? undefined : state.tasks.get(about);
  if (task?.status !== "blocked" || !task.reason?.startsWith(BLOCKED)) return [];
  const other = Object.values(state.questions).find((each) => each.task === about && each.id !== id);
  return [
    other ? { type: "task.blocked", task: task.id, reason: `${BLOCKED} ${other.id}.` } : backToHolder(turn, task),
  ];
}

export function decideWithdraw(turn: Turn, id: string, reason?: string): TeamEvent[] {
  requireRight(turn, "direct", "withdraw a question");
  const question = findQuestion(turn.state, id);
  if (question.dispute) {
    const message = `${question.id} stands for the ruling on ${question.dispute}, so it cannot be withdrawn.`;
    throw refusal("ruling-needed", message, `Ask the person to run \`teamwork answer ${question.id} "<ruling>"\`.`);
  }
  return [
    { type: "question.withdrawn", question: question.id, task: question.task, reason },
    ...unblocking(turn, question),
  ];
}
