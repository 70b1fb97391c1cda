import { lines } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { decideTell } from "../messages/inbox.ts";
import { backToHolder } from "../person/questions.ts";
import { managerOf } from "../roster/names.ts";
import type { Turn } from "../turn.ts";
import { decideStatus } from "./change.ts";
import type { HandbackOptions, Task } from "./task.ts";

interface Handback extends HandbackOptions {
  reason: string;
}

/** Blocks the task with what must be decided, and tells those who decide it. */
export function decideHandback(turn: Turn, id: string, { reason, ...handback }: Handback): TeamEvent[] {
  const note = lines(
    reason,
    handback.options.map((option, at) => `Option ${at + 1}: ${option}`),
    `Recommended: ${handback.recommend}`,
  );
  return [
    ...decideStatus(turn, id, "blocked", note).map((event) =>
      event.type === "task.blocked" ? { ...event, handback } : event,
    ),
    ...decideTell(turn, ["ceo", managerOf(turn.state.roster, turn.by)], `${id} is handed back. ${note}`),
  ];
}

/** The person's choice frees the task. As a decision it reaches every later author and reviewer of it. */
export function decideHandbackChoice(turn: Turn, task: Task, choice: string): TeamEvent[] {
  const told = `The person has decided the hand-back of ${task.id}: ${choice}\nIt is no longer blocked. Where that takes other terms or another task, the CEO sees to it.`;
  return [
    {
      type: "decision.added",
      decision: nextId(turn.state.ids, "DC"),
      text: choice,
      task: task.id,
      reason: task.reason,
      isPersons: true,
    },
    backToHolder(turn, task),
    ...decideTell(turn, ["ceo", task.owner], told),
  ];
}
