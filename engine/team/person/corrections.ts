import { cannotAnswer, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { decideSend } from "../messages/inbox.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import type { Answered } from "./answers.ts";
import { asOption } from "./questions.ts";
import type { PersonAnswer, Question } from "./state.ts";

interface AnsweredQuestion extends Question {
  /** As it stands, after any correction. */
  answer: PersonAnswer & { at: string };
  /** Where the engine itself has acted on the answer: how that is undone. */
  undo?: string;
}

function undoOf(event: TeamEvent): string | [] {
  if (event.type === "base.examined") return "Run `teamwork gates list`, and add or remove the gate yourself.";
  if (event.type === "tracker.answered") return "Run `teamwork brief list`, and drop or add the work yourself.";
  return event.type === "workflow.waited" ? `Run \`teamwork workflow trace ${event.runId}\` to see what followed.` : [];
}

export function answeredQuestion(state: TeamState, id: string): AnsweredQuestion | undefined {
  const past = state.past(id);
  const [asked] = past.flatMap(({ event, by, at }) => (event.type === "question.asked" ? { ...event, by, at } : []));
  const answers = past.flatMap(({ event, at }) =>
    event.type === "question.answered" || event.type === "question.corrected"
      ? { text: event.text, relayed: event.relayed, at }
      : [],
  );
  const answer = answers.at(-1);
  return asked && answer && { ...asked, id, answer, undo: past.flatMap(({ event }) => undoOf(event))[0] };
}

/** Whoever acted on the old answer is told. As a decision, the new one also reaches every later run. */
export function correctAnswer(turn: Turn, id: string, given: PersonAnswer): Answered {
  const { state } = turn;
  const question = answeredQuestion(state, id);
  if (!question) throw cannotAnswer("unknown-question", `${id} has no answer to correct.`, "Run `teamwork ask list`.");
  if (question.undo) throw refusal("answer-acted-on", `The engine has carried out the answer to ${id}.`, question.undo);
  const { task, options } = question;
  const answer = asOption(given, options);
  if (answer.text === question.answer.text) return { answer: { id, ...answer }, events: [] };
  const text = `The person's answer to ${id} (${oneLine(question.text, 100)}) is now: ${answer.text}`;
  const reason = `It was: ${question.answer.text}`;
  const parties = state
    .past(question.dispute ?? "")
    .flatMap(({ event }) => (event.type === "dispute.opened" ? event.parties : []));
  const concerned = ["ceo", question.by, ...parties, state.tasks.get(task ?? "")?.owner ?? "ceo"];
  const events: TeamEvent[] = [
    { type: "question.corrected", question: id, task, ...answer },
    { type: "decision.added", decision: nextId(state.ids, "DC"), text, reason, task, isPersons: true },
    ...decideSend(turn, concerned, `${text}\n${reason}\nSee to whatever was done on the old answer.`),
  ];
  return { answer: { id, ...answer }, events };
}
