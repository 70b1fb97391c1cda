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
import { accessText } from "../sandbox/access.ts";
import { accessAskedIn } from "../sandbox/rules.ts";
import { isTrackerQuestion } from "../tracker/state.ts";
import type { Turn } from "../turn.ts";
import { confirmCommand } from "./open-questions.ts";
import { findQuestion, optionNamed, unblocking } from "./questions.ts";
import { type PersonAnswer, USER } from "./state.ts";

export interface Answered {
  /** `passed` is for a manual criterion. */
  answer: PersonAnswer & { id: string; passed?: boolean };
  events: TeamEvent[];
}

/** Any word but "yes" must be a clause of its own: "OK button is missing" and "y-axis is wrong" are no approval. */
const YES =
  /^(yes\b(?!\?)|(y|ok|okay|true|lgtm|pass(ed|es)?|(approve|verifie)d?|(confirm|accept)(ed)?|looks (good|right|fine)( to me)?)($|[.,;!](\s|$)| [-–—] ))/i;
/** "Yes, but..." asks for a change. */
const APPROVAL =
  /^(yes|y|ok|okay|lgtm|approved?|go( ahead)?|looks good( to me)?)([,.!]? (please|thanks|go( ahead)?))?[.!]*$/i;
const NO = /^(n|no|not|nope|false|fail(ed|s)?|reject(ed)?)\b/i;

/** `turn.by` is `USER` for the person's own answer, and the CEO for one that it relays. */
export function decideAnswer(turn: Turn, id: string, text: string): Answered {
  const { state, by } = turn;
  if (by !== USER && !hasRight(by, "direct")) {
    const hint = `Leave it to the person, or pass on what you know: \`${escalateCommand(state.roster, by)}\`.`;
    throw refusal("not-the-person", `${by} is a lane, and may not answer for the person.`, hint);
  }
  const answer = { text, relayed: by !== USER };
  const asked = accessAskedIn(state, id);
  if (asked.length > 0) return answerAccess(turn, id, asked, answer);
  if (/^B-\d+$/.test(id)) return answerRefactor(turn, id, answer);
  return (id.startsWith("AC-") ? answerCriterion : answerQuestion)(turn, id, answer);
}

function isYes(id: string, text: string): boolean {
  if (YES.test(text.trim())) return true;
  if (NO.test(text.trim())) return false;
  throw cannotAnswer("yes-or-no", `The answer to ${id} must start with yes or no.`, `Run \`${confirmCommand(id)}\`.`);
}

/** Unlike any other, it can be answered again, which is how a yes is taken back. */
function answerAccess(turn: Turn, id: string, asked: readonly string[], given: PersonAnswer): Answered {
  const { state } = turn;
  const answer = { ...given, text: optionNamed(["yes", "no"], given.text) ?? given.text };
  const allowed = isYes(id, answer.text);
  const waiting = asked
    .flatMap((access) => state.access[access]?.waiting ?? [])
    .map((each) => {
      const task = state.tasks.get(each);
      return task?.claim?.by ?? task?.owner ?? each;
    });
  const told = `The person's answer to ${id}: sandboxes may ${allowed ? "now" : "not"} ${asked.map(accessText).join(", and ")}. They said: ${answer.text}`;
  const events: TeamEvent[] = [
    { type: "question.answered", question: id, ...answer },
    ...asked.map((access): TeamEvent => ({ type: "access.decided", question: id, access, allowed })),
    ...decideSend(turn, [...new Set(waiting)], told),
  ];
  return { answer: { id, ...answer }, events };
}

function report({ text, relayed }: PersonAnswer, id: string, asked: string): string {
  return `The person's answer to ${id} (${oneLine(asked, 200)})${relayed ? ", as the CEO relayed it" : ""}: ${text}`;
}

function answerQuestion(turn: Turn, typed: string, given: PersonAnswer): Answered {
  const { state } = turn;
  const question = findQuestion(state, typed);
  const { id, task, dispute } = question;
  const answer = { ...given, text: optionNamed(question.options ?? [], given.text) ?? given.text };
  const events: TeamEvent[] = [{ type: "question.answered", question: id, task, ...answer }];
  const planned = heldPlans(state).find(({ plan }) => plan?.question === id);
  const examination = examinationAskedIn(state, id);
  if (examination) events.push(...dayOneAnswer(turn, examination, answer.text));
  else if (planned) {
    const changes = APPROVAL.test(answer.text.trim()) ? undefined : answer.text;
    events.push({ type: "plan.answered", brief: planned.number, changes });
  } else if (isTrackerQuestion(state, id))
    events.push({ type: "tracker.answered", question: id, agreed: isYes(id, answer.text) });
  else if (dispute) events.push(...ruling(turn, findDispute(state, dispute), { ...answer, signedBy: [USER] }));
  else {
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
