import { short, some } from "../../text.ts";
import { isOn, namedBase, type Scope } from "../briefs/scope.ts";
import type { CheckRun } from "../checks/run.ts";
import type { TeamEvent } from "../events.ts";
import { type Reason, VERIFY } from "../loop/reason.ts";
import { decideTroubleTask } from "../tasks/add.ts";
import { closing } from "../tasks/change.ts";
import { dependentsOf } from "../tasks/graph.ts";
import { taskAbout } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";

export const RED_BASE = "red-base";
/** Stands for the set-up among the names of gates that failed. */
export const SET_UP = "set-up";

/** The open task that the engine filed to repair the base. */
export function repairOf(scope: Scope): Task | undefined {
  return taskAbout(scope, RED_BASE);
}

function failingOn(scope: Scope): string[] {
  return (scope.state.gates.failing ?? []).flatMap((each) => (isOn(scope, each) ? each.gate : []));
}

export function isBaseRed(scope: Scope): boolean {
  return failingOn(scope).length > 0;
}

export function baseFailed(turn: Turn, commit: string, red: readonly CheckRun[]): TeamEvent {
  return {
    type: "base.failed",
    base: namedBase(turn),
    commit,
    gates: red.map(({ gate }) => gate ?? SET_UP),
    runs: red.map(({ run }) => run),
  };
}

export function decideRepair(turn: Turn, commit: string, output: string, lacking: string[] = []): TeamEvent[] {
  const advice = lacking.map(
    (note) =>
      `${note} If that is the cause, change nothing: put it to the CEO with \`teamwork task handback <task> --reason "<what is missing>" --recommend "<what the person should do>"\`.\n\n`,
  );
  return decideTroubleTask(turn, {
    role: "developer",
    priority: "P0",
    trouble: RED_BASE,
    title: `Repair ${turn.base}: its gates fail`,
    body: `Nothing can land until the gates pass on the base again. If \`teamwork gates run\` passes before you change anything, this task is withdrawn.\n\n${advice.join("")}At ${short(commit)}:\n\n${output}`,
  });
}

/** A repair that no other lane is working on, and no task waits for, is withdrawn: it could never be submitted, having nothing to change. */
export function decideGreenBase(turn: Turn, commit: string): TeamEvent[] {
  const { state, base, by } = turn;
  const passed: TeamEvent[] = isBaseRed(turn) ? [{ type: "base.passed", base: namedBase(turn), commit }] : [];
  const repair = repairOf(turn);
  if (!repair || dependentsOf(state.tasks, repair).length > 0) return passed;
  const { id, status, owner = "" } = repair;
  // A supervisor's lane keeps its task between runs.
  const isIdle = owner === by || (state.lanes.last[owner]?.task === id && !state.lanes.running[owner]);
  if (!(status === "doing" ? isIdle : status === "todo" || status === "blocked")) return passed;
  const reason = `${base} passes its gates again at ${short(commit)}.`;
  return [...passed, closing(repair, { how: "dropped", reason })];
}

/** An open repair holds off STOP by itself, and may be waiting on the person. */
export function redBaseReasons(turn: Turn): Reason[] {
  if (!isBaseRed(turn) || repairOf(turn)) return [];
  const message = `${turn.base} failed ${some(failingOn(turn))}, and has not been seen to pass its gates since.`;
  return [{ code: "gate-failed", subject: "gates", message, fix: VERIFY, lane: "ceo" }];
}
