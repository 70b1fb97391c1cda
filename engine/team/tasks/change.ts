import { cannotAnswer, type Failure, refusal } from "../../failure.ts";
import { unaccepted } from "../bar/rules.ts";
import type { TeamEvent } from "../events.ts";
import { lanesFor } from "../roster/names.ts";
import { hasRight } from "../roster/roles.ts";
import { decideStaffFor } from "../roster/staffing.ts";
import { lacksRight, overrule, type Turn } from "../turn.ts";
import { decideRelease, decideStart, notInCharge } from "./claims.ts";
import { requireNoCycle, requireSameBase, resolveDeps } from "./deps.ts";
import type { Changes, Closing } from "./events.ts";
import { dependentsOf } from "./graph.ts";
import { findOpenTask, findTask } from "./lookup.ts";
import { changedRequirements, newTermsText, tellOfChange } from "./requirements.ts";
import type { Status, Task } from "./task.ts";
import { requireNotLanding, requireTransition } from "./transitions.ts";

/** The fields that a self-check and a review judge the work by. */
const STANDARD = ["paths", "accept", "verify", "forbid", "reviewers", "bug", "exempt"] as const;

export function decideChange(turn: Turn, id: string, wanted: Changes): TeamEvent[] {
  const { state } = turn;
  const task = findOpenTask(state, id);
  const changes: Changes = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== undefined));
  if (Object.keys(changes).length === 0) return [];
  if (changes.deps) {
    const deps = resolveDeps(state, changes.deps);
    requireNoCycle([id], (each) => (each === id ? deps : (state.tasks.get(each)?.deps ?? [])));
    requireSameBase(state, task, deps);
    changes.deps = deps;
  }
  const standard = STANDARD.find((field) => field in changes);
  const ownStandard = standard !== undefined && task.holders?.includes(turn.by);
  const events = overrule(
    turn,
    id,
    changes.exempt && lacksRight(turn, "direct", "exempt a task from review"),
    ownStandard && lacksRight(turn, "direct", `change the ${standard} of a task that it has worked on`),
  );
  events.push({ type: "task.changed", task: id, changes }, ...decideStaffFor(turn, changes.role ? [changes.role] : []));
  const asked = changedRequirements(findTask(state, id), changes);
  events.push(...(asked.length > 0 ? tellOfChange(turn, [task], newTermsText(id, asked, changes)) : []));
  if ((standard ?? asked[0]) === undefined || task.status !== "review") return events;
  requireNotLanding(turn, task);
  const voiding = changes.exempt && standard === "exempt" ? asked[0] : (standard ?? asked[0]);
  if (voiding === undefined) {
    return task.approval || unaccepted(task).length > 0
      ? events
      : [...events, { type: "task.approved", task: id, pr: task.pr }];
  }
  // The submission was checked against the old terms, and proves nothing of the new ones.
  const detail = `Its ${voiding} changed after it was submitted, so it needs a new self-check.`;
  return [...events, { type: "task.returned", task: id, cause: "withdrawn", detail }];
}

export function decideStatus(turn: Turn, id: string, status: Status, reason: string | undefined): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  if (task.status === status && status !== "blocked") return [];
  requireNotLanding(turn, task);
  if (status === "review") throw gateNotPassed(task, status);
  if (status === "done") {
    return [...overrule(turn, id, gateNotPassed(task, status)), closing(task, { how: "forced", reason: turn.force })];
  }
  requireTransition(task, status);
  const inCharge = (): TeamEvent[] => overrule(turn, id, notInCharge(turn, task));
  switch (status) {
    case "todo":
      return decideRelease(turn, id, undefined, reason);
    case "selfcheck":
      return [...inCharge(), { type: "task.checking", task: id }];
    case "blocked":
      return [...inCharge(), { type: "task.blocked", task: id, reason: requireReason(id, status, reason) }];
    case "doing": {
      if (task.status === "todo" || task.status === "blocked") {
        return decideStart(turn, id, hasRight(turn.by, "dispatch") ? laneToStart(turn, task) : turn.by);
      }
      const detail = reason ?? `${turn.by} took it back from ${task.status}.`;
      return [...inCharge(), { type: "task.returned", task: id, cause: "withdrawn", detail }];
    }
    case "dropped": {
      const events = overrule(turn, id, lacksRight(turn, "direct", "drop a task"));
      return [...events, ...decideDropped(turn, id, requireReason(id, status, reason))];
    }
  }
}

/** By the engine, which needs no right to. */
export function decideDropped({ state }: Turn, id: string, reason: string): TeamEvent[] {
  const task = state.tasks.get(id);
  return task
    ? [closing(task, { how: "dropped", reason, stranded: dependentsOf(state.tasks, task).map((each) => each.id) })]
    : [];
}

/** The lane to start a task for when a dispatcher asks: its owner, or else the only lane that works its queue. */
function laneToStart({ state, by }: Turn, task: Task): string {
  const lanes = lanesFor(state.roster, task.role);
  return lanes.find((lane) => lane === task.owner || lanes.length === 1) ?? by;
}

function requireReason(id: string, status: Status, reason: string | undefined): string {
  if (reason) return reason;
  const hint = `Run \`teamwork task set ${id} --status ${status} --reason "<why>"\`.`;
  throw cannotAnswer("reason-needed", `A ${status} task needs a reason.`, hint);
}

function gateNotPassed(task: Task, status: Status): Failure {
  const way = status === "review" ? "a self-check" : "a review and a landing";
  const hint = `Run \`teamwork task show ${task.id}\` for its next step.`;
  return refusal("gate-not-passed", `${task.id} reaches ${status} only through ${way}.`, hint);
}

export function closing(task: Task, outcome: Pick<Closing, "how"> & Partial<Closing>): TeamEvent {
  const { id, role, title, priority, deps, brief, base, reverts, owner, branch, pr } = task;
  const status = outcome.how === "dropped" ? "dropped" : "done";
  return {
    type: "task.closed",
    task: id,
    status,
    role,
    title,
    priority,
    deps,
    brief,
    base,
    reverts,
    owner,
    branch,
    pr,
    ...outcome,
  };
}
