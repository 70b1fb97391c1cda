import { refusal } from "../../failure.ts";
import { acceptanceByReview } from "../briefs/acceptance.ts";
import { removalsOf } from "../briefs/earlier.ts";
import { criterionOfQuick } from "../briefs/quick.ts";
import { briefsOn, isOn } from "../briefs/scope.ts";
import type { CheckRun } from "../checks/run.ts";
import type { EventOf, TeamEvent } from "../events.ts";
import { decideGreenBase } from "../gates/base.ts";
import { requireNoRedLine } from "../person/stops.ts";
import { hasRight } from "../roster/roles.ts";
import type { TeamState } from "../state.ts";
import { decideTroubleTask } from "../tasks/add.ts";
import { closing } from "../tasks/change.ts";
import { dropLostDepsCommand, landsAfter } from "../tasks/deps.ts";
import { findOpenTask, findTask } from "../tasks/lookup.ts";
import { nextStep } from "../tasks/next-step.ts";
import type { Citation, Submission, Task } from "../tasks/task.ts";
import { checkOfLanded } from "../tests/stand-ins.ts";
import { type Decide, ENGINE, requireRight, type Turn } from "../turn.ts";
import { awaitsApproval } from "./approval.ts";

export type Approved = Task & { approval: Citation; submission: Submission };

/** The task under its current approval; with `seq`, only under the approval in that record. */
export function findApproved({ state, by }: Turn, id: string, seq?: number): Approved {
  const task = findOpenTask(state, id);
  requireNoRedLine(state, by, id);
  if (task.approval && task.submission && (seq ?? task.approval.seq) === task.approval.seq) return task as Approved;
  const hint = `Run \`${nextStep(state.roster, task).command}\`.`;
  throw refusal("not-approved", `${id} is ${task.status}, and not approved, so it cannot land.`, hint);
}

/** Why an approved task may not land yet, judged from the ledger alone. */
export function landingWait(turn: Turn, task: Task): { reason: string; fix: string } | undefined {
  const { state } = turn;
  if (awaitsApproval(turn, task)) return { reason: "It waits for the person's approval.", fix: "teamwork ask list" };
  const [lost] = task.lostDeps ?? [];
  if (lost) return { reason: `It depends on ${lost}, which was dropped.`, fix: dropLostDepsCommand(task) };
  const first = landsAfter(task).find((id) => state.tasks.get(id));
  if (!first) return undefined;
  return { reason: `It lands after ${first}, which is still open.`, fix: `teamwork task show ${first}` };
}

/** The first that was made for what the task now asks. */
export function firstSubmission(state: TeamState, { id, submission }: Approved): Submission {
  const events = state.past(id).map(({ event }) => event);
  const withdrawn = events.findLastIndex((event) => event.type === "task.returned" && event.cause === "withdrawn");
  return (
    events.slice(withdrawn + 1).flatMap((event) => (event.type === "task.submitted" && event.commit ? event : []))[0] ??
    submission
  );
}

/** The last try to land the task under its current approval. */
export function lastPrepared(state: TeamState, { id, approval }: Task): EventOf<"landing.prepared"> | undefined {
  const since = approval?.seq ?? Number.POSITIVE_INFINITY;
  return state
    .past(id)
    .flatMap(({ seq, event }) => (event.type === "landing.prepared" && seq > since ? event : []))
    .at(-1);
}

/** Records that the base holds the task, or that its artifact is accepted. Whoever sees it first records it. */
export function decideLanded(
  turn: Turn,
  id: string,
  mergeCommit?: string,
  taken = { ...turn.state.ids },
  byHand?: boolean,
): TeamEvent[] {
  const task = turn.state.tasks.get(id);
  if (!task) return [];
  const passes = turn.state
    .past(id)
    .flatMap(({ event, at }) =>
      event.type === "review.ruled" && event.run && at >= (task.submission?.at ?? "") ? event : [],
    );
  const reviews = passes.flatMap(({ run }) => run ?? []);
  const runs = new Set([...(task.submission?.runs ?? []), ...reviews, ...(lastPrepared(turn.state, task)?.runs ?? [])]);
  const { approval, passes: reviewedBy = [] } = task;
  const movedBar = Boolean(task.submission?.bar?.changes.length) || undefined;
  return [
    closing(task, {
      how: mergeCommit ? "landed" : "accepted",
      mergeCommit,
      approval,
      byHand,
      reviewedBy,
      runs: [...runs],
      movedBar,
      check: mergeCommit ? checkOfLanded(task) : undefined,
    }),
    ...(task.reverts ? decideReverted(turn, task.reverts) : []),
    ...removalsOf(turn.state, task),
    ...criterionOfQuick(turn.state, task, taken),
    ...acceptanceByReview(turn, task, passes.at(-1)?.acceptanceTest, taken),
  ];
}

export function decideReverted({ state }: Turn, id: string): TeamEvent[] {
  const { brief } = findTask(state, id);
  return state.landed.reverted.includes(id) ? [] : [{ type: "landing.reverted", task: id, brief }];
}

export function decideFlakyGate(turn: Turn, task: string, gate: string, runs: string[], output: string): TeamEvent[] {
  return [
    { type: "gate.flipped", gate, task, runs },
    ...decideTroubleTask(turn, {
      role: "tester",
      priority: "P1",
      trouble: `flaky:${gate}`,
      title: `Steady the flaky gate ${gate}`,
      body: `It both failed and passed on the same tree while ${task} was landing (${runs.join(", ")}):\n\n${output}`,
    }),
  ];
}

export function decideWaiveLanding(turn: Turn, id: string, reason: string): TeamEvent[] {
  requireRight(turn, "direct", "waive a landing");
  if (findTask(turn.state, id).mergeCommit) return [{ type: "landing.waived", task: id, reason }];
  throw refusal("never-landed", `${id} has not landed.`, `Run \`teamwork task show ${id}\`.`);
}

/** The engine, the CEO and any reviewer may land. Work that is exempt from review, anyone may. */
export function requireMayLand(turn: Turn, { exempt, passes = [] }: Task): void {
  if (exempt || turn.by === ENGINE || passes.includes(turn.by) || hasRight(turn.by, "direct")) return;
  requireRight(turn, "review", "land a pull request");
}

export function decideLandingWaits(turn: Turn, { id, approval }: Approved, reason: string): TeamEvent[] {
  const known = findApproved(turn, id, approval.seq).reason === reason && !turn.state.landings[id];
  return known ? [] : [{ type: "landing.waiting", task: id, reason }];
}

/** A task's squash commit, made on the one before it. */
export interface SquashedTask {
  task: Approved;
  commit: string;
  byHand?: boolean;
}

export function preparingLandings(steps: readonly SquashedTask[], runs: readonly CheckRun[]): Decide {
  return (turn) =>
    steps.map(({ task, commit }): TeamEvent => {
      const { id } = findApproved(turn, task.id, task.approval.seq);
      return { type: "landing.prepared", task: id, commit, runs: runs.map(({ run }) => run) };
    });
}

/** Records landings whose commits are on the base. The gates have passed on `tip`. */
export function recordingLandings(steps: readonly SquashedTask[], tip: string): Decide {
  return (turn) => {
    const taken = { ...turn.state.ids };
    return [
      ...steps.flatMap(({ task, commit, byHand }) => decideLanded(turn, task.id, commit, taken, byHand)),
      ...decideGreenBase(turn, tip),
    ];
  };
}

/** Whether nothing more is open on the base after these. Gates that must run for them then run as STOP needs them. */
export function areLast(turn: Turn, ids: readonly string[]): boolean {
  return turn.state.tasks.count((task) => isOn(turn, task)) <= ids.length && briefsOn(turn).length > 0;
}
