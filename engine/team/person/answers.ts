import { cannotAnswer, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import { heldPlans } from "../briefs/plan.ts";
import { briefsWithNoFailure } from "../briefs/rules.ts";
import { findCriterion } from "../criteria/rules.ts";
import { findDispute, ruling } from "../disputes/rules.ts";
import type { TeamEvent } from "../events.ts";
import { dayOneAnswer, examinationAskedIn } from "../gates/day-one.ts";
import { idNumber } from "../ids.ts";
import { escalateCommand } from "../messages/address.ts";
import { decideSend } from "../messages/inbox.ts";
import { hasRight } from "../roster/roles.ts";
import { answerAccess, answerRefusal } from "../sandbox/answers.ts";
import { accessAskedIn } from "../sandbox/rules.ts";
import { isTrackerQuestion } from "../tracker/state.ts";
import type { Turn } from "../turn.ts";
import { runAsking } from "../workflows/lookup.ts";
import { correctAnswer } from "./corrections.ts";
import { asOption, findQuestion, unblocking } from "./questions.ts";
import { type PersonAnswer, USER } from "./state.ts";
import { answerTask } from "./task-answers.ts";
import { isPlainYes, isYes } from "./yes-or-no.ts";

export interface Answered {
  /** `passed` is for a manual criterion. */
  answer: PersonAnswer & { id: string; passed?: boolean };
  events: TeamEvent[];
}

/** `turn.by` is `USER` for the person's own answer, and the CEO for one that it relays. */
export function decideAnswer(turn: Turn, id: string, text: string, isCorrection = false): Answered {
  const { state, by } = turn;
  if (by !== USER && !hasRight(by, "direct")) {
    const hint = `Leave it to the person, or pass on what you know: \`${escalateCommand(state.roster, by)}\`.`;
    throw refusal("not-the-person", `${by} is a lane, and may not answer for the person.`, hint);
  }
  const answer = { text, relayed: by !== USER };
  if (id.includes(":")) return answerRefusal(turn, id, answer);
  const asked = accessAskedIn(state, id);
  if (asked.length > 0) return answerAccess(turn, id, asked, answer);
  if (id.startsWith("T-")) return answerTask(turn, id, answer);
  if (isCorrection && id.startsWith("Q-") && !state.questions[id]) return correctAnswer(turn, id, answer);
  if (/^B-\d+$/.test(id)) return answerRefactor(turn, id, answer);
  return (id.startsWith("AC-") ? answerCriterion : answerQuestion)(turn, id, answer);
}

function report({ text, relayed }: PersonAnswer, id: string, asked: string): string {
  return `The person's answer to ${id} (${oneLine(asked, 200)})${relayed ? ", as the CEO relayed it" : ""}: ${text}`;
}

function answerQuestion(turn: Turn, typed: string, given: PersonAnswer): Answered {
  const { state } = turn;
  const question = findQuestion(state, typed);
  const { id, task, dispute } = question;
  const answer = asOption(given, question.options);
  const events: TeamEvent[] = [{ type: "question.answered", question: id, task, ...answer }];
  const planned = heldPlans(state).find(({ plan }) => plan?.question === id);
  const examination = examinationAskedIn(state, id);
  if (examination) events.push(...dayOneAnswer(turn, examination, answer.text));
  else if (planned) {
    const changes = isPlainYes(answer.text) ? undefined : answer.text;
    events.push({ type: "plan.answered", brief: planned.number, changes });
  } else if (isTrackerQuestion(state, id))
    events.push({ type: "tracker.answered", question: id, agreed: isYes(id, answer.text) });
  else if (dispute) events.push(...ruling(turn, findDispute(state, dispute), { ...answer, signedBy: [USER] }));
  else if (!runAsking(state, id)) {
    // A workflow acts on its own answer, so no agent is woken for that.
    const concerned = ["ceo", question.by, (task && state.tasks.get(task)?.owner) || "ceo"];
    events.push(...unblocking(turn, question), ...decideSend(turn, concerned, report(answer, id, question.text)));
  }
  return { answer: { id, ...answer }, events };
}

function answerRefactor(turn: Turn, id: string, answer: PersonAnswer): Answered {
  const brief = idNumber(id);
  if (!briefsWithNoFailure(turn.state).includes(brief))
    throw cannotAnswer("unknown-question", `Nothing is asked about brief ${brief}.`, "Run `teamwork ask list`.");
  const agreed = isYes(id, answer.text);
  return { answer: { id, ...answer }, events: [{ type: "brief.answered", brief, agreed, ...answer }] };
}

function answerCriterion(turn: Turn, id: string, answer: PersonAnswer): Answered {
  const criterion = findCriterion(turn.state, id);
  if (!criterion.manual) {
    const message = `${id} is proved by a command, not by an answer.`;
    throw refusal("not-manual", message, "Run `teamwork loop` for the command that proves it.");
  }
  const passed = isYes(id, answer.text);
  const events: TeamEvent[] = [
    { type: "criterion.answered", criterion: id, passed, ...answer },
    ...decideSend(turn, ["ceo"], report(answer, id, criterion.text)),
  ];
  return { answer: { id, passed, ...answer }, events };
}

/** Whether an answer is the person's own. A command run under a host counts as an agent's, unless it names `user`. */
export function whoAnswers(named: string | undefined, isAgent: boolean, underHost: boolean) {
  const namesPerson = named?.toLowerCase() === USER;
  const by = namesPerson ? undefined : named;
  return { by, inPerson: !isAgent && by === undefined && (namesPerson || !underHost) };
}
