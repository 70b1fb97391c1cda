import { Failure } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import { landingWait } from "../landing/rules.ts";
import { redLineOn, requireNoRedLine } from "../person/stops.ts";
import { planPulse } from "../pulse/plan.ts";
import { decideNextReview, eligibleReviewers, reviewQueue } from "../review/claims.ts";
import { instancesOf } from "../roster/names.ts";
import { hasRight, type Role } from "../roster/roles.ts";
import { decideHire } from "../roster/staffing.ts";
import { awaitedAccess } from "../sandbox/access.ts";
import { backlogOf } from "../tasks/backlog.ts";
import { decideNext, decideStart, withheld } from "../tasks/claims.ts";
import { isAssigned, isBeingWorked, type Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { isSetAside } from "./false-starts.ts";
import type { LaneWork } from "./work.ts";

/** Whether a run could start for the instance now, as far as its provider goes. */
type Reachable = (instance: string) => boolean;

/** The instances that have no process and may be given one. */
export function idleInstances({ state }: Turn, reachable: Reachable): string[] {
  const { running, stopped, paused } = state.lanes;
  if (paused) return [];
  return state.roster.instances
    .map(({ name }) => name)
    .filter((name) => !running[name] && !stopped.includes(name) && !redLineOn(state, name) && reachable(name))
    .filter((name) => !isSetAside(state, name) && !awaitedAccess(state, name));
}

/** While a lane runs on a task, no other starts on it, and it does not land, which would remove its worktree. */
function isOccupied({ state }: Turn, task: string): boolean {
  return Object.values(state.lanes.running).some((run) => run.task === task);
}

export function landable(turn: Turn): Task[] {
  if (turn.state.lanes.paused) return [];
  return turn.state.tasks
    .filter(({ approval }) => approval)
    .filter((task) => !isOccupied(turn, task.id) && !landingWait(turn, task))
    .sort((a, b) => (a.approval?.seq ?? 0) - (b.approval?.seq ?? 0));
}

function resumption(turn: Turn, task: Task, instance: string): LaneWork | undefined {
  try {
    return { instance, work: "work", task: task.id, events: decideStart({ ...turn, by: instance }, task.id, instance) };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** The most useful run to start on a task: a review, since it frees others; then work in hand; then what `pulse` would give. */
export function nextWork(turn: Turn, idle: readonly string[]): LaneWork | undefined {
  const { held, freed } = backlogOf(turn);
  const mayRun = (task: string): boolean => !isOccupied(turn, task) && !isSetAside(turn.state, task);
  const open = held.filter((task) => mayRun(task.id) && !withheld(turn.state, task));
  const claimed = open.find(({ claim }) => claim && idle.includes(claim.by));
  if (claimed?.claim) return { instance: claimed.claim.by, work: "review", task: claimed.id, events: [] };

  const offers = planPulse(turn, idle).assignments.filter(({ task, returned }) => !returned && mayRun(task));
  const review = offers.find(({ kind }) => kind === "review");
  if (review) {
    const { agent: reviewer, task } = review;
    return { instance: reviewer, work: "review", task, events: [...freed, { type: "review.claimed", task, reviewer }] };
  }
  for (const task of [...open.filter(isBeingWorked), ...open.filter(isAssigned)]) {
    const chosen = task.owner && idle.includes(task.owner) ? resumption(turn, task, task.owner) : undefined;
    if (chosen) return chosen;
  }
  const [{ agent: lane, task } = {}] = offers;
  return lane && task
    ? { instance: lane, work: "work", task, events: [...freed, { type: "task.claimed", task, lane }] }
    : undefined;
}

/** For an instance that asks for work itself. With none, the refusal says why. */
export function decideTakeUp(turn: Turn, instance: string): LaneWork {
  requireNoRedLine(turn.state, instance);
  const chosen = turn.by === instance ? nextWork(turn, [instance]) : undefined;
  if (chosen) return chosen;
  const isReviewer = hasRight(instance, "review");
  const { task, events } = isReviewer ? decideNextReview({ ...turn, by: instance }) : decideNext(turn, instance);
  return { instance, work: isReviewer ? "review" : "work", task: task.id, events };
}

/** One more developer or reviewer, where ready work waits for want of one. A role that a person or a pause holds back is left alone. */
export function decideGrowth(turn: Turn, idle: readonly string[], lanes: number, reachable: Reachable): TeamEvent[] {
  const { roster, lanes: state, tasks } = turn.state;
  if (state.paused) return [];
  const heldBack = (role: Role): boolean =>
    instancesOf(roster, role).some(
      (name) => state.stopped.includes(name) || redLineOn(turn.state, name) || !reachable(name),
    );
  const { shortfall } = planPulse(turn, idle);
  const wanted = (role: Role): boolean =>
    shortfall.some((each) => each.role === role && !each.provider) && instancesOf(roster, role).length < lanes;
  const unreviewable = reviewQueue(tasks.filter(({ status }) => status === "review")).some(
    (task) => eligibleReviewers(roster, task).length === 0,
  );
  const role = unreviewable || wanted("reviewer") ? "reviewer" : "developer";
  if (!(unreviewable || wanted(role)) || heldBack(role)) return [];
  const provider = roster.instances.findLast((member) => member.role === role)?.provider;
  return decideHire({ ...turn, by: "ceo" }, [role], provider);
}
