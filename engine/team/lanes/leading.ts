import { oneLine } from "../../text.ts";
import { blockerOf } from "../loop/blockers.ts";
import { isForEngine, isOfKind, type Reason, type ReasonCode } from "../loop/reason.ts";
import { USER } from "../person/state.ts";
import { type Dispatch, planPulse } from "../pulse/plan.ts";
import { backlogOf, obstacleTo } from "../tasks/backlog.ts";
import { withheld } from "../tasks/claims.ts";
import { startCommand } from "../tasks/next-step.ts";
import { isAssigned, workerOn } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { holdsUpWorkflows, isLedByWorkflows } from "../workflows/supervised.ts";

/** What falls to a CEO that leads from a conversation, where no supervisor starts the lanes. */

interface LeadStep {
  why: string;
  /** Always the CEO's own to do. */
  next: string;
  /** It only gets a lane going. */
  isStart?: boolean;
}

/** For each lane that holds work which could move now, the first of it. */
export function workInHand(turn: Turn): Dispatch[] {
  const backlog = backlogOf(turn);
  const found = new Map<string, Dispatch>();
  for (const task of backlog.held.toSorted((a, b) => Number(isAssigned(a)) - Number(isAssigned(b)))) {
    const agent = isAssigned(task) && !obstacleTo(backlog, task) ? task.owner : workerOn(task);
    if (!agent || found.has(agent) || withheld(turn.state, task) || blockerOf(turn, task)) continue;
    found.set(agent, { agent, task: task.id, kind: task.status === "review" ? "review" : "work" });
  }
  return [...found.values()];
}

function stepFor(lane: string, why: string, own = startCommand(lane)): LeadStep {
  if (lane === "ceo") return { why, next: own };
  const next = `Start a subagent with: You are ${lane}. Run \`${startCommand(lane)}\`, and do what it prints.`;
  return { why, next, isStart: true };
}

/** The CEO may run the engine's checks and land approved work too. A lane is started for a proof only once those are done. */
const isOwn = (reason: Reason): boolean =>
  reason.lane === "ceo" || reason.code === "task-approved" || isForEngine(reason);

const ALWAYS_DUE: ReasonCode[] = ["no-criteria", "ledger-broken", "task-approved", "workflow-waits"];

function isDue({ state }: Turn, reason: Reason, isAnyBusy: boolean): boolean {
  const { code, lane } = reason;
  if (isOfKind(reason, "urgent") || ALWAYS_DUE.includes(code)) return true;
  if (code === "task-in-review" || code === "task-stopped") return lane === "ceo";
  if (isOfKind(reason, "automatic") || isAnyBusy) return false;
  return state.tasks.size === 0 || !(isOfKind(reason, "proof") || isForEngine(reason));
}

/**
 * `busy` are the lanes that are at work in conversations of their own, and one that `isStarting` may be any. With no
 * step, the CEO may wait.
 */
export function leadSteps(
  turn: Turn,
  all: readonly Reason[],
  busy: ReadonlySet<string>,
  isStarting = false,
): LeadStep[] {
  const reasons = isLedByWorkflows(turn.state) ? all.filter(holdsUpWorkflows) : all;
  const isIdle = ({ agent }: Dispatch): boolean => !busy.has(agent);
  const { assignments, freed, shortfall } = planPulse(turn);
  const isReady = freed.length > 0 || assignments.some((each) => isIdle(each) && !each.returned);
  const due = reasons.filter(
    (reason) => reason.lane !== USER && !busy.has(reason.lane) && isDue(turn, reason, isStarting || busy.size > 0),
  );
  const steps: LeadStep[] = [
    ...(isReady ? [{ why: "Ready work waits for an idle lane.", next: "teamwork pulse --commit", isStart: true }] : []),
    ...workInHand(turn)
      .filter(isIdle)
      .map(({ agent, task }) => stepFor(agent, `${task} is with ${agent}, and nobody is at work on it.`)),
    ...due
      .filter(
        (reason) =>
          isOwn(reason) || !due.some(isOwn) || !isOfKind(reason, "proof") || reason.code === "brief-unaccepted",
      )
      .map((reason) =>
        stepFor(
          isOwn(reason) ? "ceo" : reason.lane,
          oneLine(reason.message, 300),
          reason.fix.replace(/^(teamwork pr merge .*--by )[\w-]+/, "$1ceo"),
        ),
      ),
  ];
  if (steps.length + busy.size === 0 && !isStarting)
    return shortfall.map(({ message, fix }) => ({ why: message, next: fix }));
  return steps.filter(
    ({ next, isStart }, at) => !(isStart && isStarting) && steps.findIndex((each) => each.next === next) === at,
  );
}
