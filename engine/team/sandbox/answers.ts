import { cannotAnswer } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { decideSend } from "../messages/inbox.ts";
import type { Answered } from "../person/answers.ts";
import { asOption, putQuestion } from "../person/questions.ts";
import type { PersonAnswer } from "../person/state.ts";
import { isYes } from "../person/yes-or-no.ts";
import type { Turn } from "../turn.ts";
import { accessText } from "./access.ts";
import { accessAskedIn, refusalsSince } from "./rules.ts";

/** Unlike any other, it can be answered again, which is how a yes is taken back. */
export function answerAccess(
  turn: Turn,
  id: string,
  asked: readonly string[],
  given: PersonAnswer,
  met: readonly string[] = [],
): Answered {
  const { state } = turn;
  const answer = asOption(given, ["yes", "no"]);
  const allowed = isYes(id, answer.text);
  const waiting = asked
    .flatMap((access) => state.access[access]?.waiting ?? [])
    .concat(met)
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

/** For what a sandbox refused. Where no lane asked for it, the question is put and answered in one record. */
export function answerRefusal(turn: Turn, access: string, answer: PersonAnswer): Answered {
  const { state } = turn;
  const known = state.access[access]?.question;
  if (known) return answerAccess(turn, known, accessAskedIn(state, known), answer);
  const met = refusalsSince(state, "").find((each) => each.access === access)?.met;
  if (!met) {
    const hint = 'To allow it anyway, run `teamwork ask "<why>" --allow <access>`, and answer that.';
    throw cannotAnswer("unknown-question", `No sandbox has refused ${oneLine(access, 200)}.`, hint);
  }
  const text = `May every sandbox of this team ${accessText(access)}?`;
  const { id, events } = putQuestion(turn, { text, options: ["yes", "no"] });
  const answered = answerAccess(turn, id, [access], answer, met);
  return { ...answered, events: [...events, ...answered.events] };
}
