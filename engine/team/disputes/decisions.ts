import { nextId } from "../ids.ts";
import { USER } from "../person/state.ts";
import type { TeamState } from "../state.ts";
import { findTask } from "../tasks/lookup.ts";
import type { Created, Turn } from "../turn.ts";
import { DECISIONS, type Ruling } from "./state.ts";

/** A ruling has its dispute's id, topic, parties and signers. */
export interface Decision extends Partial<Omit<Ruling, "dispute">> {
  id: string;
  kind: "ruling" | "decision";
  at: string;
  by: string;
  text: string;
  reason?: string;
}

/** Every ruling and decision, oldest first. */
export function decisionsOf(state: TeamState): Decision[] {
  return state.past(DECISIONS).flatMap(({ event, at, by }): Decision | [] => {
    if (event.type === "dispute.resolved") {
      const { type: _, dispute: id, ...ruling } = event;
      return { id, kind: "ruling", at, by, ...ruling };
    }
    if (event.type !== "decision.added") return [];
    const { decision: id, text, reason, task, isPersons } = event;
    return { id, kind: "decision", at, by: isPersons ? USER : by, text, reason, task };
  });
}

export function decideDecision({ state }: Turn, terms: Pick<Decision, "text" | "reason" | "task">): Created {
  if (terms.task) findTask(state, terms.task);
  const id = nextId(state.ids, "DC");
  return { id, events: [{ type: "decision.added", decision: id, ...terms }] };
}
