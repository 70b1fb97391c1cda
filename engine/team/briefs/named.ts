import { replayTask } from "../tasks/lookup.ts";
import { briefOfTest } from "../tests/state.ts";
import type { Turn } from "../turn.ts";
import { baseOfBrief } from "./scope.ts";

/** The fields of a command's input that can tell which brief it is about. */
export type Subjects = Partial<Record<"brief" | "task" | "pr" | "id", unknown>>;

export function baseNamed(
  team: Pick<Turn, "state" | "settings">,
  { brief, task, pr, id }: Subjects,
): string | undefined {
  const { state, settings } = team;
  if (typeof brief === "number") return baseOfBrief(team, brief);
  const opened = typeof pr === "string" ? state.past(pr)[0]?.event : undefined;
  const taskId = opened?.type === "task.submitted" ? opened.task : task;
  const named = typeof taskId === "string" ? replayTask(state, taskId) : undefined;
  if (named) return named.brief === undefined ? settings.Base : baseOfBrief(team, named.brief);
  const test = typeof id === "string" ? state.testing.byId[id] : undefined;
  const number = test ? briefOfTest(test) : state.criteria.byId[String(id)]?.brief;
  return number === undefined ? undefined : baseOfBrief(team, number);
}
