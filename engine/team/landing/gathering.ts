import { isOn } from "../briefs/scope.ts";
import { reviewQueue } from "../review/claims.ts";
import type { TeamState } from "../state.ts";
import { collision } from "../tasks/backlog.ts";
import { dependentsOf } from "../tasks/graph.ts";
import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";

/** Tasks that land together share one run of the gates, so a landing waits a little for others that are nearly approved. */

function gatesTookMs(state: TeamState, { submission }: Task): number {
  return (submission?.runs ?? [])
    .flatMap((run) => state.past(run)[0]?.event ?? [])
    .reduce((sum, event) => sum + (event.type === "run.recorded" && event.gate ? event.ms : 0), 0);
}

function holdsUpOthers({ tasks }: TeamState, ready: readonly Task[]): boolean {
  if (ready.some((task) => task.trouble || dependentsOf(tasks, task).length > 0)) return true;
  const waiting = ready.some(({ paths }) => paths) ? tasks.filter(({ status }) => status === "todo") : [];
  return waiting.some((task) => collision(tasks, task, ready));
}

/** The time before which these tasks of one base do not land: half a run of the gates after the first approval, at most. */
export function gatherUntil(turn: Turn, ready: readonly Task[]): number {
  const { state } = turn;
  const [first] = ready;
  const isNear = ({ task = "" }: { task?: string }): boolean => {
    const other = state.tasks.get(task);
    return other !== undefined && isOn(turn, other) && (other.status === "selfcheck" || other.status === "review");
  };
  const isQueued = reviewQueue(state.tasks.filter((task) => task.status === "review" && isOn(turn, task))).length > 0;
  if (!first || !(isQueued || Object.values(state.lanes.running).some(isNear)) || holdsUpOthers(state, ready)) return 0;
  const approved = state.past(first.id).findLast(({ event }) => event.type === "task.approved")?.at ?? "";
  return Date.parse(approved) + gatesTookMs(state, first) / 2;
}
