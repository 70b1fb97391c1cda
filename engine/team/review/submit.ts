import { type Failure, refusal } from "../../failure.ts";
import { some } from "../../text.ts";
import { unaccepted } from "../bar/rules.ts";
import type { Check } from "../checks/run.ts";
import { deadlockOf, disputeOver, failedBy } from "../disputes/deadlock.ts";
import { notYourMove } from "../disputes/rules.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { requireNoRedLine } from "../person/stops.ts";
import type { TeamState } from "../state.ts";
import { decideStart, requireInCharge } from "../tasks/claims.ts";
import { findOpenTask, lastSubmitted } from "../tasks/lookup.ts";
import { reproCommand, selfcheckCommand, widenCommand } from "../tasks/next-step.ts";
import { type Assignment, isAssigned, type Submission, type Task } from "../tasks/task.ts";
import { decideReturn, requireHolder, requireNotLanding, requireTransition } from "../tasks/transitions.ts";
import { overrule, type Turn } from "../turn.ts";

/** What git says of the work, before anything is run. */
interface WorkToCheck {
  tree: string;
  /** Changed files that the task's `paths` do not cover, or that its `forbid` names. */
  strayPaths: string[];
}

/** For an author who gives none: the check that the task last passed, or else the one that it was given. */
export function knownTestOf(state: TeamState, { id, branch, repro, verify }: Task & Assignment): Check | undefined {
  const command = lastSubmitted(state, id)?.test?.command || repro || verify;
  return branch && command ? { command } : undefined;
}

/** Opens a self-check. Everything that can be refused without running a command is refused here. */
export function decideCheck(turn: Turn, id: string, candidate: WorkToCheck): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  requireHolder(task, turn.by);
  requireNotLanding(turn, task);
  requireNotHeldUp(turn, task);
  if (!isAssigned(task)) requireTransition(task, "selfcheck");
  return [
    ...(isAssigned(task) ? decideStart({ ...turn, force: undefined }, id, turn.by) : []),
    ...overrule(turn, id, ...objectionsTo(turn.state, task, candidate)),
    { type: "task.checking", task: id },
  ];
}

/** Neither a red line nor a missing ruling gives way to `--force`. */
function requireNotHeldUp({ state, by }: Turn, task: Task): void {
  requireNoRedLine(state, by, task.id);
  const dispute = deadlockOf(state, task);
  if (!dispute) return;
  const message = `${task.id} has failed ${task.failedTrees?.length} reviews, and cannot be submitted again before the ruling on ${dispute.id}.`;
  throw notYourMove(state, dispute, "ruling-needed", message);
}

function alreadyFailed(state: TeamState, { id, owner }: Task, reviewer: string): Failure {
  const dispute = disputeOver(state, id)?.id;
  const way = dispute
    ? `wait for the ruling: \`teamwork dispute show ${dispute}\``
    : `contest the findings: \`teamwork dispute open --by ${owner} --against ${reviewer} --task ${id} --topic "<topic>" --evidence "<evidence>"\``;
  return refusal("already-failed", `${reviewer} already failed exactly this work on ${id}.`, `Change it, or ${way}.`);
}

function objectionsTo(state: TeamState, task: Task, work: WorkToCheck): (Failure | false | undefined)[] {
  const { id } = task;
  const reviewer = failedBy(state, task, work.tree);
  return [
    task.bug &&
      !task.report &&
      !task.repro &&
      refusal(
        "repro-needed",
        `${id} needs a test that was seen to fail before its change.`,
        `Run \`${reproCommand(task)}\`.`,
      ),
    reviewer !== undefined && alreadyFailed(state, task, reviewer),
    task.commentedTree === work.tree &&
      refusal(
        "already-failed",
        `The person asked for changes to exactly this work on ${id}.`,
        `Change it. If nothing should change, say why: \`teamwork task handback ${id} --by ${task.owner} --reason "<why>" --recommend "<what to do>"\`.`,
      ),
    work.strayPaths.length > 0 &&
      refusal(
        "outside-paths",
        `${id} changes files outside its scope: ${some(work.strayPaths, 10)}.`,
        `Revert those, or have its paths widened: \`${widenCommand(task)}\`.`,
      ),
  ];
}

export function decideCheckFailed(turn: Turn, id: string, detail: string): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  requireHolder(task, turn.by);
  requireNotLanding(turn, task);
  if (isAssigned(task) || task.status === "blocked") requireTransition(task, "selfcheck");
  return [{ type: "task.returned", task: id, cause: "selfcheck", detail }];
}

function changesScope(event: TeamEvent): boolean {
  return (
    event.type === "task.changed" &&
    ["paths", "verify", "forbid", "bug", "accept", "body"].some((field) => field in event.changes)
  );
}

/** `since` is the record that opened the self-check. */
export function decideSubmit(turn: Turn, id: string, since: number, submission: Submission): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  // The task may have been reclaimed or changed while its commands ran.
  requireHolder(task, turn.by);
  requireNotHeldUp(turn, task);
  const overtaken = (what: string, fix: string): Failure =>
    refusal("check-overtaken", `${what} during the self-check.`, `Run \`${fix}\`.`);
  if (task.status !== "selfcheck") throw overtaken(`${id} went to ${task.status}`, `teamwork task show ${id}`);
  if (turn.state.past(id).some(({ seq, event }) => seq > since && changesScope(event)))
    throw overtaken(`The scope of ${id} changed`, selfcheckCommand(task));
  const pr = task.pr ?? nextId(turn.state.ids, "P");
  const submitted: TeamEvent = { type: "task.submitted", task: id, pr, ...submission };
  // Work that lowers the bar is reviewed, exempt or not.
  return task.exempt && unaccepted({ ...task, submission: { ...submission, at: "" } }).length === 0
    ? [submitted, { type: "task.approved", task: id, pr }]
    : [submitted];
}

/** Only what was checked may be reviewed and land. Nothing happens to a task that has been submitted again since. */
export function decideBranchMoved({ state }: Turn, id: string, pinned: string, detail: string): TeamEvent[] {
  const task = state.tasks.get(id);
  return task?.submission?.commit === pinned ? decideReturn(task, "moved", detail) : [];
}

export function decideSynced(turn: Turn, id: string, fork: string): TeamEvent[] {
  const task = findOpenTask(turn.state, id);
  requireInCharge(turn, task);
  const detail = "Its branch was synced after it was submitted, so it needs a new self-check.";
  return [
    { type: "task.synced", task: id, fork },
    ...(task.status === "review" ? decideReturn(task, "moved", detail) : []),
  ];
}
