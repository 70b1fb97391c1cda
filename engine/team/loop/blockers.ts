import { oneLine } from "../../text.ts";
import { ceoAcceptCommand, loweringsText, unaccepted } from "../bar/rules.ts";
import { heldPlanOf } from "../briefs/plan.ts";
import { deadlockOf } from "../disputes/deadlock.ts";
import { movesOn } from "../disputes/tribunal.ts";
import { approveCommand, awaitsApproval, tasksAwaitingApproval } from "../landing/approval.ts";
import { USER } from "../person/state.ts";
import { redLineAbout, redLineOn } from "../person/stops.ts";
import { instancesOf } from "../roster/names.ts";
import { roleOf } from "../roster/roles.ts";
import { awaitedAccess } from "../sandbox/access.ts";
import type { TeamState } from "../state.ts";
import { type Backlog, collision, tasksIn } from "../tasks/backlog.ts";
import { landsAfter, unmetDep } from "../tasks/deps.ts";
import { causeOfReturn } from "../tasks/lookup.ts";
import { type NextStep, nextStep, syncCommand } from "../tasks/next-step.ts";
import { depId, isInProgress, type Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { answerStep, mentions, redLineStep } from "./person-reasons.ts";
import type { ReasonCode } from "./reason.ts";

/** A question, a red line or a dispute that must be seen to before a task can move. */
interface Blocker extends NextStep {
  code: ReasonCode;
  why: string;
}

/** A self-check does not look at the base, so without a sync the work would be reviewed again only to conflict again. */
function mustSync(state: TeamState, { id, status, setback, branch }: Task): boolean {
  return status === "doing" && Boolean(setback && branch) && causeOfReturn(state, id) === "conflict";
}

/** The task's ordinary step. If a red line stops the lane that it falls to, another of that role gets it. */
function laneStep(state: TeamState, task: Task): NextStep {
  const step = nextStep(state.roster, task);
  if (mustSync(state, task)) step.command = `${syncCommand(task)} && ${step.command}`;
  if (!redLineOn(state, step.lane)) return step;
  const instances = state.roster.instances.filter(({ name }) => !redLineOn(state, name));
  const other = nextStep({ ...state.roster, instances }, task);
  return roleOf(other.lane) === roleOf(step.lane) ? other : step;
}

export function blockerOf(scope: Pick<Turn, "state" | "settings">, task: Task): Blocker | undefined {
  const { state } = scope;
  const { id, status, reason = "" } = task;
  if (awaitsApproval(scope, task))
    return { code: "task-stopped", why: "waits for the person's approval", lane: USER, command: approveCommand(task) };
  if (status === "blocked") {
    const question = Object.values(state.questions).find((each) => each.task === id || mentions(reason, each.id));
    return question && { code: "task-blocked", why: `waits for the answer to ${question.id}`, ...answerStep(question) };
  }
  const plan = heldPlanOf(state, task);
  if (plan) {
    const question = state.questions[plan.question ?? ""];
    const step = question ? answerStep(question) : { lane: "ceo", command: "teamwork run" };
    return { code: "task-stopped", why: "waits for the person to approve its plan", ...step };
  }
  const access = state.questions[awaitedAccess(state, id) ?? ""];
  if (access) return { code: "task-stopped", why: `waits for the answer to ${access.id}`, ...answerStep(access) };
  const dispute = deadlockOf(state, task);
  if (dispute)
    return { code: "task-disputed", why: `waits for a ruling on ${dispute.id}`, ...movesOn(state, dispute)[0] };
  if (unaccepted(task, "ceo").length > 0) {
    const why = `changes what defines a criterion (${oneLine(loweringsText(task).join("; "), 300)}). Accept that only if the brief calls for it; if not, run \`teamwork task set ${id} --by ceo --status doing --reason "<what to restore>"\``;
    return { code: "bar-lowered", why, lane: "ceo", command: ceoAcceptCommand(task) };
  }
  if (Object.keys(state.redlines).length === 0) return undefined;
  const line = redLineAbout(state, id) ?? redLineOn(state, laneStep(state, task).lane);
  return line && { code: "task-stopped", why: `is stopped at the red line ${line.id}`, ...redLineStep(state, line) };
}

/** The one command that moves an open task on, with questions, red lines and disputes taken into account. */
export function stepOf(scope: Pick<Turn, "state" | "settings">, task: Task): NextStep {
  return blockerOf(scope, task) ?? laneStep(scope.state, task);
}

/** The open tasks that cannot move before the person answers, each with the command that answers. */
export function tasksAwaitingPerson(turn: Turn, backlog: Backlog): Map<string, string> {
  const { state } = turn;
  const waiting = new Map(tasksAwaitingApproval(turn).map((task) => [task.id, approveCommand(task)]));
  if (Object.keys(state.questions).length + waiting.size === 0) return waiting;
  const heldUp = new Set(waiting.keys());
  // Without a red line or a request for access, only a task that is blocked or has failed a review can be held up.
  const any =
    Object.keys(state.redlines).length > 0 || Object.values(state.access).some((each) => each.waiting.length > 0);
  for (const task of tasksIn(backlog, (each) => any || each.status === "blocked" || each.failedTrees)) {
    const holdup = blockerOf(turn, task);
    if (holdup) heldUp.add(task.id);
    if (holdup?.lane === USER) waiting.set(task.id, holdup.command);
  }
  if (waiting.size === 0) return waiting;
  const behind = new Map<string, Task[]>();
  const inProgress = backlog.held.filter(isInProgress);
  for (const task of tasksIn(backlog)) {
    if (heldUp.has(task.id) || task.lostDeps?.length) continue;
    for (const id of tasksAhead(backlog, inProgress, task)) {
      const others = behind.get(id) ?? [];
      behind.set(id, others);
      others.push(task);
    }
  }
  const holders = new Map(inProgress.map(({ id, owner }) => [id, owner]));
  // A map's iterator also visits what is added meanwhile, so this follows chains of any length.
  for (const [id, command] of waiting) {
    const holder = holders.get(id);
    const stuck = [...(behind.get(id) ?? []), ...(holder ? crowdedOut(turn, backlog, holder, waiting) : [])];
    for (const task of stuck) if (!waiting.has(task.id)) waiting.set(task.id, command);
  }
  return waiting;
}

/** The queued tasks of a lane's role, if every lane of that role is full of tasks that wait for the person. */
function crowdedOut({ state, settings }: Turn, backlog: Backlog, lane: string, waiting: Map<string, string>): Task[] {
  const role = roleOf(lane);
  const filling = backlog.held.filter((task) => isInProgress(task) && waiting.has(task.id));
  const full = (name: string): boolean => filling.filter(({ owner }) => owner === name).length >= settings.LaneWip;
  if (!instancesOf(state.roster, role).every(full)) return [];
  return tasksIn(backlog, (task) => task.status === "todo" && backlog.worker[task.role] === role);
}

/** The tasks that must each move before this one can. */
function tasksAhead({ byId }: Backlog, inProgress: Task[], task: Task): string[] {
  if (task.approval) return landsAfter(task);
  if (task.status !== "todo") return [];
  // A bare id is unmet for as long as its task is open, which spares most dependencies the full test.
  const unmet = task.deps.filter((dep) => byId.get(dep) || unmetDep(byId, { ...task, deps: [dep] })).map(depId);
  const rival = collision(byId, task, inProgress);
  return rival ? [...unmet, rival.id] : unmet;
}
