import { count } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { redLineOn } from "../person/stops.ts";
import { eligibleReviewers, mayReview, reviewQueue } from "../review/claims.ts";
import { instancesOf, staffedRoles } from "../roster/names.ts";
import { type Role, roleOf } from "../roster/roles.ts";
import { type Backlog, backlogOf, collision, obstacleTo } from "../tasks/backlog.ts";
import { queuesOf, withheld } from "../tasks/claims.ts";
import { isAssigned, isBeingWorked, type Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { capOf, deadSlots, leasesOf, providerOf } from "./slots.ts";

export interface Dispatch {
  agent: string;
  task: string;
  kind: "work" | "review";
  /** The lane that it was assigned to before. */
  from?: string;
  /** It came back to this lane, which has not picked it up yet. */
  returned?: boolean;
}

/** Work that is ready and has nowhere to go. */
interface Shortfall {
  role: Role;
  waiting: number;
  /** The provider whose cap is the cause, if one is. */
  provider?: string;
  message: string;
  fix: string;
}

export interface PulsePlan {
  assignments: Dispatch[];
  shortfall: Shortfall[];
  /** The events that free dead leases, and those that apply the assignments. */
  freed: TeamEvent[];
  events: TeamEvent[];
}

/** The plan while it is built, with the provider slots that it has used so far. */
class PlanDraft implements PulsePlan {
  readonly assignments: Dispatch[] = [];
  readonly shortfall: Shortfall[] = [];
  readonly events: TeamEvent[] = [];
  readonly freed: TeamEvent[];
  readonly backlog: Backlog;
  /**
   * Every held task, as it will be held once the plan is applied. One that was assigned and cannot begin is left out:
   * its room or its paths could keep out the very task that it waits for.
   */
  readonly held: Task[];
  private readonly used: { agent: string; provider: string; spare: boolean }[];

  constructor(
    readonly turn: Turn,
    private readonly available: readonly string[] | undefined,
  ) {
    this.backlog = backlogOf(turn);
    this.held = this.backlog.held
      .filter((task) => !(isAssigned(task) && obstacleTo(this.backlog, task)))
      .map((task) => ({ ...task }));
    this.freed = [...this.backlog.freed, ...deadSlots(turn)];
    this.used = leasesOf(turn, this.backlog).map(({ agent, provider, task }) => ({ agent, provider, spare: !task }));
  }

  heldBy(lane: string): Task[] {
    return this.held.filter((task) => task.owner === lane);
  }

  /** The lanes that may be given anything: of one role, or of all. */
  lanes(role?: Role): string[] {
    const { state } = this.turn;
    return state.roster.instances
      .filter((member) => member.role === (role ?? member.role) && !redLineOn(state, member.name))
      .map(({ name }) => name)
      .filter((name) => this.available?.includes(name) ?? true);
  }

  mayGo(task: Task): boolean {
    return withheld(this.turn.state, task) === undefined;
  }

  hasSlot(lane: string): boolean {
    const provider = providerOf(this.turn, lane);
    const inUse = this.used.filter((use) => use.provider === provider);
    return inUse.length < capOf(this.turn, provider) || inUse.some((use) => use.agent === lane && use.spare);
  }

  give(dispatch: Dispatch): void {
    const { agent, task, kind, from } = dispatch;
    const reused = this.used.findIndex((use) => (from ? use.agent === from : use.agent === agent && use.spare));
    if (reused >= 0) this.used.splice(reused, 1);
    this.used.push({ agent, provider: providerOf(this.turn, agent), spare: false });
    this.assignments.push(dispatch);
    this.events.push(
      kind === "work"
        ? { type: "task.assigned", task, lane: agent }
        : { type: "review.claimed", task, reviewer: agent },
    );
  }

  /** `roomy` are the lanes that have room for more work. */
  fallShort(role: Role, waiting: number, roomy: readonly string[]): void {
    if (waiting === 0) return;
    const ready = count(waiting, `ready ${role} task`);
    const staff = instancesOf(this.turn.state.roster, role);
    if (staff.length > 0 && staff.every((name) => redLineOn(this.turn.state, name))) {
      const message = `${ready} not dispatched: a red line stops every ${role}.`;
      this.shortfall.push({ role, waiting, message, fix: "teamwork redline list" });
      return;
    }
    const capped = roomy.find((lane) => roleOf(lane) === role && !this.hasSlot(lane));
    const provider = capped && providerOf(this.turn, capped);
    const cause = provider
      ? `the provider ${provider} is at its cap of ${capOf(this.turn, provider)}`
      : `no ${role} has room`;
    const grow = staff.includes(role) ? "teamwork board" : `teamwork roster add ${role} --by ceo`;
    const message = `${ready} not dispatched: ${cause}.`;
    this.shortfall.push({ role, waiting, provider, message, fix: provider ? "teamwork slot list" : grow });
  }
}

/** Reviews come first, since each one frees a lane and the tasks that wait on it. With `available`, only those lanes get any. */
export function planPulse(turn: Turn, available?: readonly string[]): PulsePlan {
  const draft = new PlanDraft(turn, available);
  for (const task of draft.held.filter((each) => each.returned && isBeingWorked(each) && draft.mayGo(each))) {
    const { id, owner: agent = "" } = task;
    if (!redLineOn(turn.state, agent)) draft.assignments.push({ agent, task: id, kind: "work", returned: true });
  }
  planReviews(draft);
  planWork(draft);
  for (const role of staffedRoles(turn.state.roster)) rebalance(draft, draft.lanes(role));
  const { assignments, shortfall, freed, events } = draft;
  return { assignments, shortfall, freed, events };
}

function planReviews(draft: PlanDraft): void {
  const { roster } = draft.turn.state;
  const queue = reviewQueue(draft.held);
  let idle = draft.lanes("reviewer").filter((name) => !queue.some((task) => task.claim?.by === name));
  const unclaimed = queue.filter((task) => !task.claim && draft.mayGo(task));
  const others = (name: string): number => unclaimed.filter((task) => mayReview(task, name)).length;
  let waiting = 0;
  for (const task of unclaimed) {
    // The reviewer with the fewest other options takes it, which leaves the most for the rest.
    const able = eligibleReviewers(roster, task).filter((name) => idle.includes(name) && draft.hasSlot(name));
    const [agent] = able.sort((a, b) => others(a) - others(b));
    if (agent === undefined) waiting++;
    else draft.give({ agent, task: task.id, kind: "review" });
    idle = idle.filter((name) => name !== agent);
  }
  draft.fallShort("reviewer", waiting, idle);
}

/** Round by round, so that no lane gets a second task while another that could work has none. */
function planWork(draft: PlanDraft): void {
  const { backlog, turn } = draft;
  const queues = queuesOf(turn, backlog);
  const best = (lane: string): number => queues.get(roleOf(lane))?.nextRank() ?? Infinity;
  const load = new Map(draft.lanes().map((name) => [name, draft.heldBy(name).length]));
  const lanesUnder = (limit: number): string[] => [...load].flatMap(([lane, held]) => (held < limit ? lane : []));
  const takers = (limit: number): string[] =>
    lanesUnder(limit).filter((lane) => best(lane) < Infinity && draft.hasSlot(lane));

  for (let limit = 1; limit <= turn.settings.LaneWip && takers(Infinity).length > 0; limit++) {
    for (let lanes = takers(limit); ; ) {
      const agent = lanes.reduce((a, b) => (best(b) < best(a) ? b : a), lanes[0] ?? "");
      if (best(agent) === Infinity) break;
      const task = queues.get(roleOf(agent))?.take() as Task;
      if (collision(backlog.byId, task, draft.held)) continue;
      draft.give({ agent, task: task.id, kind: "work" });
      draft.held.push({ ...task, owner: agent });
      load.set(agent, (load.get(agent) ?? 0) + 1);
      lanes = takers(limit);
    }
  }
  const roomy = lanesUnder(turn.settings.LaneWip);
  for (const [role, queue] of queues) draft.fallShort(role, queue.size(), roomy);
}

/** Moves a task that is not begun from a lane with other work to one that has fallen idle. */
function rebalance(draft: PlanDraft, lanes: string[]): void {
  const { turn } = draft;
  const active = (lane: string): Task[] => draft.heldBy(lane).filter((task) => task.status !== "review");
  for (const agent of lanes) {
    if (active(agent).length > 0 || draft.heldBy(agent).length >= turn.settings.LaneWip) continue;
    const task = lanes
      .filter((lane) => active(lane).length > 1)
      .filter((lane) => providerOf(turn, lane) === providerOf(turn, agent) || draft.hasSlot(agent))
      .flatMap(active)
      .findLast(
        (each) =>
          isAssigned(each) &&
          draft.mayGo(each) &&
          !obstacleTo(draft.backlog, each) &&
          !draft.assignments.some((given) => given.task === each.id),
      );
    if (!task) continue;
    draft.give({ agent, task: task.id, kind: "work", from: task.owner });
    task.owner = agent;
  }
}
