import { nothingToDo, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { putQuestion } from "../person/questions.ts";
import type { TeamState } from "../state.ts";
import type { Created, Turn } from "../turn.ts";
import { accessText, isAllowed } from "./access.ts";
import { REFUSALS } from "./state.ts";

/** Any lane may ask, and however many do, the person gets one question. The engine words it, so a lane cannot disguise it. */
export function decideAskAccess(turn: Turn, wanted: readonly string[], why: string, task: string | undefined): Created {
  const { state, settings, by } = turn;
  const inWords = (all: readonly string[]): string => all.map(accessText).join(", and ");
  const lacking = [...new Set(wanted)].filter((access) => !isAllowed(settings, state, access));
  if (lacking.length === 0) {
    const hint =
      "A domain is open at once. Anything else is there in the checks that teamwork runs, and in your next run.";
    throw nothingToDo("access-allowed", `Sandboxes may already ${inWords(wanted)}.`, hint);
  }
  const denied = lacking.find((access) => state.access[access]?.allowed === false);
  if (denied) {
    const message = `The person said in ${state.access[denied]?.question} that no sandbox may ${accessText(denied)}.`;
    const hint = "Do without it, and name what you could not check with --unverified; or hand the task back.";
    throw refusal("access-denied", message, hint);
  }
  const fresh = lacking.filter((access) => !state.access[access]);
  const text = `May every sandbox of this team ${inWords(fresh)}? ${by} says: ${oneLine(why, 500)}`;
  const { id, events } =
    fresh.length > 0
      ? putQuestion(turn, { text, options: ["yes", "no"] })
      : { id: state.access[lacking[0] ?? ""]?.question ?? "", events: [] };
  const waits = lacking.flatMap((access): TeamEvent[] => {
    const { question = id, waiting = [] } = state.access[access] ?? {};
    return waiting.includes(task ?? by) ? [] : [{ type: "access.asked", question, access, instance: by, task }];
  });
  return { id, events: [...events, ...waits] };
}

/** What a question asks for sandboxes, answered or not. */
export function accessAskedIn({ access }: TeamState, question: string): string[] {
  return Object.keys(access).filter((each) => access[each]?.question === question);
}

interface Refusal {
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
