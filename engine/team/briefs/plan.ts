import { commandLine, lines, oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { putQuestion } from "../person/questions.ts";
import type { TeamState } from "../state.ts";
import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { briefsOn } from "./scope.ts";
import type { Brief } from "./state.ts";

/** With `run --plan`, no task of a brief starts before the person has approved its plan. */

const MOST_TASKS_SHOWN = 100;

export function heldPlans({ briefs }: TeamState): Brief[] {
  return briefs.list.filter(({ plan, closed }) => plan && !closed);
}

export function heldPlanOf({ briefs }: TeamState, { brief = 0 }: Pick<Task, "brief">): Brief["plan"] {
  return briefs.list[brief - 1]?.plan;
}

export function planLinesOf({ criteria, tasks }: TeamState, number: number): string[] {
  const own = tasks.filter(({ brief }) => brief === number);
  return [
    "Criteria:",
    ...Object.values(criteria.byId)
      .filter(({ brief }) => brief === number)
      .map(
        ({ id, text: what, check }) =>
          `- ${id} ${oneLine(what, 300)} (${check ? commandLine(check, 300) : "no check"})`,
      ),
    "Tasks:",
    ...own
      .slice(0, MOST_TASKS_SHOWN)
      .map(
        ({ id, role, title, deps }) =>
          `- ${id} ${role}: ${oneLine(title)}${deps.length > 0 ? `, after ${deps.join(", ")}` : ""}`,
      ),
    ...(own.length > MOST_TASKS_SHOWN ? [`\`teamwork task list --brief ${number}\` has the rest.`] : []),
  ];
}

/** Puts a plan to the person once its planner has ended. */
export function decideShowPlan(turn: Turn): TeamEvent[] {
  const { criteria, lanes } = turn.state;
  const brief = briefsOn(turn).find(
    ({ number, plan }) =>
      plan &&
      !plan.question &&
      plan.changes === undefined &&
      Object.values(criteria.byId).some((each) => each.brief === number) &&
      !Object.values(lanes.running).some((run) => run.work === "plan" && run.brief === number),
  );
  if (!brief) return [];
  const heading = `The plan for brief ${brief.number} (${oneLine(brief.text, 100)}). Answer yes to start it, or say what to change.`;
  const { id, events } = putQuestion(turn, { text: lines(heading, planLinesOf(turn.state, brief.number)) });
  return [...events, { type: "plan.shown", brief: brief.number, question: id }];
}
