import { cannotAnswer, refusal } from "../../failure.ts";
import { approvalId, approveCommand, awaitsApproval } from "../landing/approval.ts";
import { decideComments } from "../review/comments.ts";
import { decideHandbackChoice } from "../tasks/handback.ts";
import { findOpenTask } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import type { Answered } from "./answers.ts";
import { asOption } from "./questions.ts";
import type { PersonAnswer } from "./state.ts";
import { isPlainYes, reasonOfNo } from "./yes-or-no.ts";

/** A task asks the person two things: whether it may land, and what is to become of its hand-back. */
export function answerTask(turn: Turn, typed: string, given: PersonAnswer): Answered {
  const [id = "", round] = typed.split(".");
  const task = findOpenTask(turn.state, id);
  const hint = "Run `teamwork ask list`.";
  if (round !== undefined && typed !== approvalId(task))
    throw refusal("resubmitted", `That is not the latest round of ${id}, so read it again.`, hint);
  if (awaitsApproval(turn, task)) return answerApproval(turn, task, given);
  if (!task.handback || round !== undefined)
    throw refusal("question-closed", `${id} is ${task.status}, and waits for no answer.`, hint);
  const answer = asOption(given, task.handback.options);
  return { answer: { id, ...answer }, events: decideHandbackChoice(turn, task, answer.text) };
}

function answerApproval(turn: Turn, task: Task, given: PersonAnswer): Answered {
  const answer = { id: approvalId(task), ...given };
  const hint = `The person runs \`${approveCommand(task)}\` in a terminal of their own, or answers on the board.`;
  if (isPlainYes(given.text)) {
    if (given.relayed) throw refusal("not-the-person", "The person's approval cannot be relayed.", hint);
    return { answer, events: [{ type: "landing.allowed", task: task.id, round: task.round ?? 1 }] };
  }
  const changes = reasonOfNo(given.text);
  if (changes === "" || /^(yes|ok|okay|lgtm|approved?)\b/i.test(changes))
    throw cannotAnswer("yes-or-no", `For ${task.id}, answer a plain yes, or no and what to change.`, hint);
  return { answer, events: decideComments(turn, task.id, [changes]).events };
}
