import { refusal, unanswerable } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import { findCriterion } from "../criteria/rules.ts";
import { findDispute, ruling } from "../disputes/rules.ts";
import type { TeamEvent } from "../events.ts";
import { escalateCommand } from "../messages/address.ts";
import { decideSend } from "../messages/inbox.ts";
import { hasRight } from "../roster/roles.ts";
import type { Turn } from "../turn.ts";
import { confirmCommand } from "./open-questions.ts";
import { findQuestion, optionNamed, unblocking } from "./questions.ts";
import { type Answer, USER } from "./state.ts";

export interface Answered {
  /** `passed` is for a manual criterion. */
  answer: Answer & { id: string; passed?: boolean };
  events: TeamEvent[];
}

/** Any word but "yes" must be a clause of its own: "OK button is missing" and "y-axis is wrong" are no approval. */
const YES =
  /^(yes\b(?!\?)|(y|ok|okay|true|lgtm|pass(ed|es)?|(approve|verifie)d?|(confirm|accept)(ed)?|looks (good|right|fine)( to me)?)($|[.,;!](\s|$)| [-–—] ))/i;
const NO = /^(n|no|not|nope|false|fail(ed|s)?|reject(ed)?)\b/i;

/** `turn.by` is `USER` for the person's own answer, and the CEO for one that it relays. */
export function decideAnswer(turn: Turn, id: string, text: string): Answered {
  const { state, by } = turn;
  if (by !== USER && !hasRight(by, "direct")) {
    const hint = `Leave it to the person, or pass on what you know: \`${escalateCommand(state.roster, by)}\`.`;
    throw refusal("not-the-person", `${by} is a lane, and may not answer for the person.`, hint);
  }
  return (id.startsWith("AC-") ? answerCriterion : answerQuestion)(turn, id, { text, relayed: by !== USER });
}

function report({ text, relayed }: Answer, id: string, asked: string): string {
  return `The person's answer to ${id} (${oneLine(asked, 200)})${relayed ? ", as the CEO relayed it" : ""}: ${text}`;
}

function answerQuestion(turn: Turn, typed: string, given: Answer): Answered {
  const { state } = turn;
  const question = findQuestion(state, typed);
  const { id, task, dispute } = question;
  const answer = { ...given, text: optionNamed(question.options ?? [], given.text) ?? given.text };
  const events: TeamEvent[] = [{ type: "question.answered", question: id, task, ...answer }];
  if (dispute) events.push(...ruling(turn, findDispute(state, dispute), { ...answer, signedBy: [USER] }));
  else {
    const concerned = ["ceo", question.by, (task && state.tasks.get(task)?.owner) || "ceo"];
    events.push(...unblocking(turn, question), ...decideSend(turn, concerned, report(answer, id, question.text)));
  }
  return { answer: { id, ...answer }, events };
}

function answerCriterion(turn: Turn, id: string, answer: Answer): Answered {
  const criterion = findCriterion(turn.state, id);
  if (!criterion.manual) {
    const message = `${id} is proved by a command, not by an answer.`;
    throw refusal("not-manual", message, "Run `teamwork loop` for the command that proves it.");
  }
  const passed = YES.test(answer.text.trim());
  if (!passed && !NO.test(answer.text.trim())) {
    const message = `The answer to ${id} must start with yes or no.`;
    throw unanswerable("yes-or-no", message, `Run \`${confirmCommand(id)}\`.`);
  }
  const events: TeamEvent[] = [
    { type: "criterion.answered", criterion: id, passed, ...answer },
    ...decideSend(turn, ["ceo"], report(answer, id, criterion.text)),
  ];
  return { answer: { id, passed, ...answer }, events };
}
