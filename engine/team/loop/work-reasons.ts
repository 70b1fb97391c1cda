import { count, oneLine, shellWord, short } from "../../text.ts";
import { branchOn, briefsOn, concerns, hasOpenTasks, isOn } from "../briefs/scope.ts";
import { idNumber } from "../ids.ts";
import { landingWait } from "../landing/rules.ts";
import { USER } from "../person/state.ts";
import { type Backlog, backlogOf, countIn, isFree, obstacleTo, tasksIn } from "../tasks/backlog.ts";
import type { TaskOutline } from "../tasks/open.ts";
import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { wokenRuns } from "../workflows/lookup.ts";
import { blockerOf, stepOf, tasksAwaitingPerson } from "./blockers.ts";
import { type LoopFacts, type Reason, type ReasonCode, VERIFY } from "./reason.ts";

/** Past this many, tasks that only wait in line are counted in one reason. */
const MOST_QUEUED = 50;

export function taskReasons(turn: Turn): Reason[] {
  const backlog = backlogOf(turn);
  const waiting = tasksAwaitingPerson(turn, backlog);
  const person = ({ id }: Task): Pick<Reason, "fix" | "lane"> | undefined => {
    const fix = waiting.get(id);
    return fix === undefined ? undefined : { fix, lane: USER };
  };
  const isInLine = (task: TaskOutline): boolean => isOn(turn, task) && isFree(task) && !task.lostDeps?.length;
  const reasons = [
    ...tasksIn(backlog, (task) => isOn(turn, task) && !isInLine(task)),
    ...tasksIn(backlog, isInLine, MOST_QUEUED),
  ]
    .sort((a, b) => idNumber(a.id) - idNumber(b.id))
    .map((task) => ({ ...reasonFor(turn, backlog, task), ...person(task) }));
  const more = countIn(backlog, isInLine) - MOST_QUEUED;
  if (more <= 0) return reasons;
  // The counted tasks wait on the person only if every one of them does.
  const rest = waiting.size < more ? [] : tasksIn(backlog, isInLine).slice(MOST_QUEUED).map(person);
  const stuck = rest.every(Boolean) && rest.at(-1);
  const message = `${count(more, "more task")} in the queues.`;
  const step = stuck || { fix: "teamwork pulse --commit", lane: "ceo" };
  return [...reasons, { code: "task-open", subject: "tasks", message, ...step }];
}

function reasonFor(turn: Turn, backlog: Backlog, task: Task): Reason {
  const { id: subject, status, owner, reason } = task;
  const { lane, command } = stepOf(turn, task);
  const about = (code: ReasonCode, is: string, fix = command): Reason => ({
    code,
    subject,
    message: `${subject} ${is}`,
    fix,
    lane,
  });
  const blocker = blockerOf(turn, task);
  if (blocker) return about(blocker.code, `${blocker.why}.`);
  const obstacle = status === "todo" && obstacleTo(backlog, task);
  if (obstacle) return about(obstacle.code, `${obstacle.why}.`, obstacle.fix);
  if (status === "blocked") return about("task-blocked", `is blocked: ${oneLine(reason ?? "", 200)}`);
  if (task.approval) {
    const wait = landingWait(turn, task);
    const why = oneLine(wait?.reason ?? reason ?? "", 200);
    return about("task-approved", `is approved and has not landed. ${why}`.trim(), wait?.fix);
  }
  if (status === "review") return about("task-in-review", `waits for review: ${oneLine(task.title, 60)}`);
  return about("task-open", `is ${status}${owner ? ` with ${owner}` : ""}: ${oneLine(task.title, 60)}`);
}

export function baseReasons({ state, base }: Turn, facts: LoopFacts): Reason[] {
  const lost = facts.missingLandings.map(({ task, commit }): Reason => {
    const message = `${task} landed as ${short(commit)}, which ${base} no longer holds. If its brief was merged elsewhere or given up, the person runs \`teamwork brief close <brief>\`. If only this was taken out, the person runs \`teamwork pr waive --task ${task} --reason "<why>"\`. Otherwise put it back, where ${base} is checked out.`;
    return { code: "landing-missing", subject: task, message, fix: `git cherry-pick ${commit}`, lane: "ceo" };
  });
  const left = facts.branches
    .filter((task) => !state.worktrees[task])
    .map((task): Reason => {
      const message = `The branch of ${task} is left. Any commit on it that did not land will be kept under an archive ref.`;
      return { code: "branch-left", subject: task, message, fix: VERIFY, lane: "ceo" };
    });
  return [...lost, ...left];
}

/** A brief's branch takes in what it was cut from once no task is open on it, so that it is proved as it will merge. */
export function branchReasons(turn: Turn, { fingerprint, behind }: LoopFacts): Reason[] {
  const { base: subject, state } = turn;
  const branch = branchOn(turn);
  const lastLanding = briefsOn(turn).findLast((brief) => brief.lastLanding)?.lastLanding?.commit;
  if (fingerprint === undefined && (branch || state.landed.count > 0)) {
    const back = lastLanding
      ? ` If it was deleted by mistake: \`git branch ${shellWord(subject)} ${lastLanding}\`.`
      : "";
    const fix = branch ? `teamwork brief drop ${branch.briefs[0]}` : "teamwork init --base <branch>";
    return [{ code: "branch-gone", subject, message: `The branch ${subject} is gone.${back}`, fix, lane: USER }];
  }
  if (!behind || hasOpenTasks(turn)) return [];
  const message = `${subject} lacks ${short(behind)} of ${branch?.from}.`;
  return [{ code: "branch-behind", subject, message, fix: VERIFY, lane: "ceo" }];
}

/** A run whose task or question has closed may have more work to give. */
export function workflowReasons({ state }: Turn): Reason[] {
  return wokenRuns(state).map(({ runId: subject, workflow }) => {
    const message = `${subject} (${workflow}) can go on.`;
    return { code: "workflow-waits", subject, message, fix: `teamwork workflow continue ${subject}`, lane: "ceo" };
  });
}

export function overrideReasons(turn: Turn): Reason[] {
  return Object.values(turn.state.overrides)
    .filter(({ subject: task }) => concerns(turn, { task }))
    .map(({ id, by, subject, reason }) => {
      const message = `${by} overrode a rule on ${subject}: ${oneLine(reason, 200)}`;
      return { code: "override", subject: id, message, fix: `teamwork override clear ${id} --by ceo`, lane: "ceo" };
    });
}
