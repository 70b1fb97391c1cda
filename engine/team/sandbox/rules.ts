import { nothingToDo, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { type Asked, putQuestion } from "../person/questions.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import { accessText, isAllowed } from "./access.ts";
import { REFUSALS } from "./state.ts";

/** Any lane may ask, and however many do, the person gets one question. The engine words it, so a lane cannot disguise it. */
export function decideAskAccess(turn: Turn, access: string, why: string, task: string | undefined): Asked {
  const { state, settings, by } = turn;
  if (isAllowed(settings, state, access)) {
    const hint =
      "A domain is open at once. Anything else is there in the checks that teamwork runs, and in your next run.";
    throw nothingToDo("access-allowed", `Sandboxes may already ${accessText(access)}.`, hint);
  }
  const known = state.access[access];
  if (known?.allowed === false) {
    const hint = "Do without it, and name what you could not check with --unverified; or hand the task back.";
    throw refusal(
      "access-denied",
      `The person said in ${known.question} that no sandbox may ${accessText(access)}.`,
      hint,
    );
  }
  const text = `May every sandbox of this team ${accessText(access)}? ${by} says: ${oneLine(why, 500)}`;
  const { id, events } = known
    ? { id: known.question, events: [] }
    : putQuestion(turn, { text, options: ["yes", "no"] });
  if (known?.waiting.includes(task ?? by)) return { id, events };
  return { id, events: [...events, { type: "access.asked", question: id, access, instance: by, task }] };
}

/** The access that a question is about, answered or not. */
export function accessAskedIn({ access }: TeamState, question: string): string | undefined {
  return Object.keys(access).find((each) => access[each]?.question === question);
}

export interface Refusal {
  access: string;
  /** The lanes and tasks that met it. */
  met: string[];
  allowed?: boolean;
}

/** What sandboxes have refused from `since` on, and what lanes asked for, each with the person's answer. */
export function refusalsSince(state: TeamState, since: string): Refusal[] {
  const asked = Object.values(state.access).flatMap(({ question }) => state.past(question));
  const met = new Map<string, Set<string>>();
  for (const { at, event } of [...state.past(REFUSALS), ...asked]) {
    if (at < since || (event.type !== "access.refused" && event.type !== "access.asked")) continue;
    met.set(event.access, (met.get(event.access) ?? new Set<string>()).add(event.task ?? event.instance ?? "a check"));
  }
  return [...met].map(([access, who]) => ({ access, met: [...who], allowed: state.access[access]?.allowed }));
}

/** One for each thing that a box refused. */
export function refusalEvents(refused: readonly string[], who: { instance?: string; task?: string }): TeamEvent[] {
  return refused.map((access) => ({ type: "access.refused", access, ...who }));
}
