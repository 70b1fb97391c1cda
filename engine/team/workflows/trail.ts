import { outcomeOf } from "../checks/run.ts";
import type { TeamState } from "../state.ts";
import { MOVES_A_PAGE, trailSubject } from "./state.ts";

export interface TrailAction {
  /** `enter.0`, `guard.1` or `exit.0`. */
  slot: string;
  kind: string;
  status: "ok" | "failed" | "waiting";
  text?: string;
  command?: string;
  run?: string;
  /** The end of a failed command's output. */
  tail?: string;
}

/** One visit to a state. */
export interface TrailEntry {
  move: number;
  state: string;
  iteration: number;
  /** The name of the transition that led to it. */
  trigger?: string;
  at: string;
  actions: TrailAction[];
}

/** The last `most` visits, oldest first; 0 gives all. Only their pages of the history are read. */
export function trailOf(state: TeamState, run: { runId: string; move: number }, most: number): TrailEntry[] {
  const first = most === 0 ? 1 : Math.max(1, run.move - most + 1);
  const visits = new Map<number, TrailEntry>();
  const note = (move: number, action: TrailAction): void => {
    const visit = visits.get(move);
    if (visit) visit.actions = [...visit.actions.filter(({ slot }) => slot !== action.slot), action];
  };
  for (let page = first - (first % MOVES_A_PAGE); page <= run.move; page += MOVES_A_PAGE) {
    for (const { event, at } of state.past(trailSubject(run.runId, page))) {
      if (event.type === "workflow.entered" && event.move >= first) {
        const { move, state: entered, iteration, trigger } = event;
        visits.set(move, { move, state: entered, iteration, trigger, at, actions: [] });
      } else if (event.type === "workflow.waited") {
        const { slot, kind, task, question, child } = event;
        note(event.move, { slot, kind, status: "waiting", text: task ?? question ?? child });
      } else if (event.type === "workflow.acted") {
        const { slot, kind, ok, text, run } = event;
        note(event.move, { slot, kind, status: ok ? "ok" : "failed", text, run });
      } else if (event.type === "run.recorded" && event.step) {
        const { step, command, run, tail, exit } = event;
        const status = exit === 0 ? "ok" : "failed";
        note(step.move, { slot: step.slot, kind: "shell", status, text: outcomeOf(event), command, run, tail });
      }
    }
  }
  return [...visits.values()];
}
