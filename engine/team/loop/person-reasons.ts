import { oneLine } from "../../text.ts";
import { concerns } from "../briefs/scope.ts";
import { movesOn } from "../disputes/tribunal.ts";
import { answerCommand } from "../person/open-questions.ts";
import { type Question, type RedLine, USER } from "../person/state.ts";
import { closeCommand, redLineOn } from "../person/stops.ts";
import type { TeamState } from "../state.ts";
import type { NextStep } from "../tasks/next-step.ts";
import type { Turn } from "../turn.ts";
import { isForEngine, type Reason } from "./reason.ts";

export function mentions(text: string, id: string): boolean {
  return text.includes(id) && text.split(/[^\w.-]+|\.(?!\w)/).includes(id);
}

export function answerStep(question: Question): NextStep {
  return { lane: USER, command: answerCommand(question) };
}

/** The CEO closes a red line, unless it has put the matter to the person: by naming the line, or its task. */
export function redLineStep(state: TeamState, line: RedLine): NextStep {
  const question = Object.values(state.questions).find(
    ({ text, task }) => mentions(text, line.id) || (task !== undefined && task === line.task),
  );
  if (question) return answerStep(question);
  // No run starts for a CEO that is stopped at a line itself.
  return { lane: redLineOn(state, "ceo") ? USER : "ceo", command: closeCommand(line) };
}

export function redLineReasons(turn: Turn): Reason[] {
  const { state } = turn;
  return Object.values(state.redlines)
    .filter((line) => concerns(turn, line))
    .map((line) => {
      const { lane, command: fix } = redLineStep(state, line);
      const ask =
        lane === USER
          ? ""
          : ` If it is for the person to decide, the CEO runs \`teamwork ask "${line.id}: <question>"\`.`;
      const message = `${line.id} stops ${line.lane} (${oneLine(line.text, 200)}).${ask}`;
      return { code: "red-line", subject: line.id, message, fix, lane };
    });
}

export function disputeReasons(turn: Turn): Reason[] {
  const { state } = turn;
  return Object.values(state.disputes)
    .filter((dispute) => concerns(turn, dispute))
    .map((dispute) => {
      const { id, status, parties, topic } = dispute;
      const [{ lane, command: fix }] = movesOn(state, dispute);
      const message = `${id} between ${parties.join(" and ")} is ${status}: ${oneLine(topic, 200)}`;
      return { code: "dispute-open", subject: id, message, fix, lane };
    });
}

/** A stranger cannot hold off STOP, so a question that quotes one is no reason. */
export function questionReasons(turn: Turn): Reason[] {
  return Object.values(turn.state.questions)
    .filter((each) => each.quoted === undefined && concerns(turn, each))
    .map((question) => {
      const { id, text, options = [], recommend } = question;
      const offered = options.map((each) => (each === recommend ? `${each} (recommended)` : each)).join(" | ");
      const message = `${id} waits for the person: ${oneLine(text, 300)}${offered && ` Options: ${oneLine(offered, 300)}`}`;
      return { code: "question-open", subject: id, message, fix: answerCommand(question), lane: USER };
    });
}

/** What only the person can do, beyond the questions and red lines, which reach them in their own way. */
export function personSteps(reasons: readonly Reason[]): Reason[] {
  const steps = reasons.filter(({ lane, fix }) => lane === USER && !/^teamwork (answer|redline) /.test(fix));
  return steps.filter(({ fix }, at) => steps.findIndex((each) => each.fix === fix) === at);
}

/** For the person who comes back to a run that has ended: their own steps first, and no lane's command. */
export function leftAfterRun(reasons: readonly Reason[]): Reason[] {
  const judged = reasons.filter((reason) => !isForEngine(reason));
  return (judged.length > 0 ? judged : reasons)
    .toSorted((a, b) => Number(b.lane === USER) - Number(a.lane === USER))
    .map((reason) => (isDispatched(reason) ? { ...reason, fix: "teamwork run" } : reason));
}

function isDispatched({ code, fix, lane }: Reason): boolean {
  const isLanding = code === "task-approved" && fix.startsWith("teamwork pr merge");
  return lane !== USER && (isLanding || code === "task-open" || code === "task-in-review");
}
