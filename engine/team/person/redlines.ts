import { cannotAnswer, nothingToDo, refusal } from "../../failure.ts";
import { oneLine, some } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { decideTell } from "../messages/inbox.ts";
import { findInstance, managerOf } from "../roster/names.ts";
import type { TeamState } from "../state.ts";
import { findOpenTask, tasksOf } from "../tasks/lookup.ts";
import { isAssigned, isBeingWorked } from "../tasks/task.ts";
import { type Created, requireRight, type Turn } from "../turn.ts";
import type { RedLine } from "./state.ts";

/**
 * Anyone may stop a lane. The lane keeps the work that it has begun, and gives back what it has not. The line is
 * drawn at a task too, so that no other lane takes the same step when the lease ends.
 */
export function decideRedLine(turn: Turn, lane: string, text: string, about?: string): Created {
  const { state } = turn;
  const tasks = tasksOf(state, lane);
  const [working, ...more] = tasks.filter((each) => each.owner === lane && isBeingWorked(each));
  const task = about ? findOpenTask(state, about).id : more.length === 0 ? working?.id : undefined;
  const id = nextId(state.ids, "RL");
  const reason = `the red line ${id}`;
  const givenBack = tasks.flatMap((each): TeamEvent | [] => {
    if (each.claim?.by === lane) return { type: "review.released", task: each.id, reviewer: lane, reason };
    return each.owner === lane && isAssigned(each) ? { type: "task.released", task: each.id, lane, reason } : [];
  });
  const concerned = [lane, managerOf(state.roster, lane), "ceo"];
  return {
    id,
    events: [
      { type: "redline.recorded", redline: id, lane, text, task },
      ...givenBack,
      ...decideTell(turn, concerned, `The red line ${id} stops ${lane}${task ? ` at ${task}` : ""}: ${text}`),
    ],
  };
}

/** By its id or its lane; with neither, the only one that stands. */
function findRedLine(state: TeamState, typed: string | undefined): RedLine {
  const hint = "Run `teamwork redline list`.";
  if (typed?.startsWith("RL-")) {
    const line = state.redlines[typed];
    if (line) return line;
    if (state.past(typed).length > 0) throw refusal("redline-closed", `${typed} is already closed.`, hint);
    throw cannotAnswer("unknown-redline", `There is no red line ${oneLine(typed, 40)}.`, hint);
  }
  const lane = typed && findInstance(state.roster, typed);
  const standing = Object.values(state.redlines).filter((line) => line.lane === (lane ?? line.lane));
  const [only, ...others] = standing;
  if (!only) throw nothingToDo("no-redline", `No red line stops ${lane ?? "any lane"}.`, hint);
  if (others.length === 0) return only;
  throw cannotAnswer(
    "ambiguous-redline",
    "Several red lines stand.",
    `Name one: ${some(standing.map(({ id }) => id))}.`,
  );
}

export function decideCloseRedLine(
  turn: Turn,
  typed?: string,
  reason?: string,
): { line: RedLine; events: TeamEvent[] } {
  requireRight(turn, "direct", "close a red line");
  const line = findRedLine(turn.state, typed);
  const { id, lane, task } = line;
  return {
    line,
    events: [
      { type: "redline.closed", redline: id, task, reason },
      ...decideTell(turn, [lane], `The red line ${id} is closed${reason ? `: ${reason}` : "."}`),
    ],
  };
}
