import { oneLine, some } from "../../text.ts";
import type { LoopFacts, Reason } from "../loop/reason.ts";
import { baseReasons, overrideReasons } from "../loop/work-reasons.ts";
import { isOnRoster } from "../roster/names.ts";
import { backlogOf, leaseEnd, obstacleTo } from "../tasks/backlog.ts";
import { closedTasks } from "../tasks/lookup.ts";
import { nextStep } from "../tasks/next-step.ts";
import { isAssigned, isBeingWorked, type Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { nearDuplicates } from "./duplicates.ts";

/** Something that an audit found. Only a fault has a fix. */
export type AuditNote = Pick<Reason, "subject" | "message"> & { code: string };
export type AuditFault = AuditNote & Pick<Reason, "fix">;

function holdFault(turn: Turn, { id }: Task, holder: string, since: string): AuditFault | undefined {
  const fix = "teamwork pulse --commit";
  if (!isOnRoster(turn.state.roster, holder)) {
    const message = `${id} is held by ${holder}, who is not on the roster.`;
    return { code: "holder-unknown", subject: id, message, fix };
  }
  const end = leaseEnd(turn, holder, since);
  if (end > turn.now) return undefined;
  const message = `${id} is stale: ${holder} holds it, and the lease ended at ${new Date(end).toISOString()}.`;
  return { code: "work-stale", subject: id, message, fix };
}

/** A submission outlives its author's lease and retirement, so in review only the reviewer's claim is checked. */
function idleFault(turn: Turn, task: Task): AuditFault | undefined {
  const { id, owner, since = "", claim, submission } = task;
  if (claim) return holdFault(turn, task, claim.by, claim.since);
  if (owner && (isBeingWorked(task) || isAssigned(task))) return holdFault(turn, task, owner, since);
  const latest = submission && turn.state.past(id).at(-1)?.at;
  if (!latest || turn.now - Date.parse(latest) < turn.settings.SlotTtlMinutes * 60_000) return undefined;
  const message = `${id} is stale: it is in review, and nothing has happened to it since ${latest}.`;
  return { code: "review-stale", subject: id, message, fix: nextStep(turn.state.roster, task).command };
}

function workFaults(turn: Turn): AuditFault[] {
  const backlog = backlogOf(turn);
  return turn.state.tasks.all().flatMap((task) => {
    const stranded = task.lostDeps?.length ? obstacleTo(backlog, task) : undefined;
    if (!stranded) return idleFault(turn, task) ?? [];
    const message = `${task.id} is abandoned: it waits for ${some(task.lostDeps ?? [])}, which was dropped.`;
    return { code: "work-abandoned", subject: task.id, message, fix: stranded.fix };
  });
}

function duplicateFaults({ state }: Turn): AuditFault[] {
  return nearDuplicates(state.tasks.all()).map(([{ id, title }, original]) => ({
    code: "task-duplicate",
    subject: id,
    message: `${id} looks like a duplicate of ${original.id}: ${oneLine(title, 80)}. If it is not, give it a title that says so.`,
    fix: `teamwork task set ${id} --by ceo --status dropped --reason "Duplicate of ${original.id}"`,
  }));
}

function editFaults({ state }: Turn): AuditFault[] {
  return state.edits.rejected.map(({ view, line, text, why, keptAt }) => ({
    code: "edit-rejected",
    subject: `${view}:${line}`,
    message: `${view}:${line} was edited by hand to no effect: "${oneLine(text, 120)}". ${why} The edited file is kept at ${keptAt}.`,
    fix: "teamwork sync --clear --by ceo",
  }));
}

/** The faults found in the state and on the base. Work that is merely in progress is not one. */
export function teamFaults(turn: Turn, bases: readonly { turn: Turn; facts: LoopFacts }[]): AuditFault[] {
  const all = bases.flatMap((each) => [...baseReasons(each.turn, each.facts), ...overrideReasons(each.turn)]);
  const reasons = new Map(all.map(({ lane: _, ...fault }) => [fault.message, fault])).values();
  return [...reasons, ...editFaults(turn), ...workFaults(turn), ...duplicateFaults(turn)];
}

export function unreviewedTasks({ state }: Turn): AuditNote[] {
  return closedTasks(state).flatMap(({ event: { task, status, how, reviewedBy = [], mergeCommit = "" } }) => {
    if (status !== "done" || how === "imported" || (how !== "forced" && reviewedBy.length > 0)) return [];
    const message = `${task} was ${how}${mergeCommit && ` as ${mergeCommit}`} without review.`;
    return { code: "task-unreviewed", subject: task, message };
  });
}
