import { reviewQueue } from "../review/claims.ts";
import { instancesOf } from "../roster/names.ts";
import { backlogOf, collision } from "../tasks/backlog.ts";
import { queuesOf } from "../tasks/claims.ts";
import { isInProgress } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { planPulse } from "./plan.ts";
import { providerLoads } from "./slots.ts";

/** Each role's free slots beside its ready work. */
export function capacityOf(turn: Turn) {
  const { roster } = turn.state;
  const backlog = backlogOf(turn);
  const { held, byId } = backlog;
  const rivals = held.filter((task) => isInProgress(task) && task.paths);
  const room = (lane: string): number =>
    Math.max(0, turn.settings.LaneWip - held.filter(({ owner }) => owner === lane).length);
  const roles = [...queuesOf(turn, backlog)].map(([role, queue]) => {
    const lanes = instancesOf(roster, role);
    let ready = queue.size();
    while (rivals.length > 0 && queue.size() > 0) if (collision(byId, queue.take(), rivals)) ready--;
    return { role, lanes: lanes.length, free: lanes.reduce((sum, lane) => sum + room(lane), 0), ready };
  });
  const queue = reviewQueue(held);
  const claimed = queue.filter((task) => task.claim).length;
  const reviews = { free: instancesOf(roster, "reviewer").length - claimed, ready: queue.length - claimed };
  return { roles, reviews, providers: providerLoads(turn), shortfall: planPulse(turn).shortfall };
}
