import type { Proof } from "../checks/run.ts";
import type { Criterion } from "../criteria/state.ts";
import type { TeamState } from "../state.ts";
import type { Task } from "../tasks/task.ts";
import { briefOfTest, type Test } from "../tests/state.ts";
import type { Turn } from "../turn.ts";
import type { BriefBranch } from "./branches.ts";
import type { Brief } from "./state.ts";

/** Which briefs, tasks and checks belong to a base. */

type Team = Pick<Turn, "state" | "settings">;
export type Scope = Pick<Turn, "state" | "settings" | "base">;

export function branchOn({ state, base }: Pick<Turn, "state" | "base">): BriefBranch | undefined {
  return state.briefBranches.find(({ name }) => name === base);
}

/** Where more work for a brief would land. For a closed one that is the team's base. */
export function baseOfBrief({ state, settings }: Team, number: number): string {
  return state.briefBranches.find(({ briefs }) => briefs.includes(number))?.name ?? settings.Base;
}

/** The base as records name it. The team's own goes unnamed, since a setting can change it. */
export function namedBase({ base, settings }: Pick<Turn, "base" | "settings">): string | undefined {
  return base === settings.Base ? undefined : base;
}

/** For a task, a lane's run, or whatever else names its base as `namedBase` does. */
export function isOn({ base, settings }: Pick<Turn, "base" | "settings">, thing: Pick<Task, "base">): boolean {
  return (thing.base ?? settings.Base) === base;
}

export function briefsOn(scope: Scope): Brief[] {
  return scope.state.briefs.list.filter(({ number, closed }) => !closed && baseOfBrief(scope, number) === scope.base);
}

export function hasOpenTasks(scope: Scope): boolean {
  const { tasks, briefBranches } = scope.state;
  return briefBranches.length === 0 ? tasks.size > 0 : tasks.count((task) => isOn(scope, task)) > 0;
}

/** Whether the team has ever had a brief, or has criteria in place of one. */
export function wasGivenWork({ briefs, criteria }: TeamState): boolean {
  return briefs.list.length + Object.keys(criteria.byId).length > 0;
}

/** Every brief that it had is closed, so nothing more is asked of it. */
export function isAtRest(scope: Scope): boolean {
  return scope.state.briefs.list.length > 0 && briefsOn(scope).length === 0;
}

/** The brief that new work on this base is for: the one that the actor's run was given, or else the latest. */
export function currentBrief(turn: Turn): number | undefined {
  const open = briefsOn(turn).map(({ number }) => number);
  const given = open.length > 1 ? turn.state.lanes.running[turn.by]?.brief : undefined;
  return open.find((number) => number === given) ?? open.at(-1);
}

/** Beside briefs with branches of their own, the team's base is left alone unless it has work that is not finished. */
export function basesInPlay({ state, settings }: Team): string[] {
  const own = state.briefBranches.map(({ name }) => name).filter((name) => name !== settings.Base);
  const usual = { state, settings, base: settings.Base };
  const isBusy = (): boolean =>
    branchOn(usual) !== undefined ||
    hasOpenTasks(usual) ||
    briefsOn(usual).some(({ finished }) => !finished) ||
    Object.values(state.questions).some(({ base }) => base === usual.base);
  return own.length === 0 || isBusy() ? [settings.Base, ...own] : own;
}

/** For a command in a hint, where it could otherwise be taken for another brief's. */
export function briefFlag(scope: Scope): string {
  const number = scope.state.briefBranches.length > 0 && briefsOn(scope).at(-1)?.number;
  return number ? ` --brief ${number}` : "";
}

/** Whether a question, a red line, a dispute or an override holds up this base. One about no base holds up all. */
export function concerns(scope: Scope, about: { task?: string; base?: string }): boolean {
  if (scope.state.briefBranches.length === 0) return true;
  const task = scope.state.tasks.get(about.task ?? "");
  return task ? isOn(scope, task) : (about.base ?? scope.base) === scope.base;
}

/** Whether a check of this brief is run here only as a regression check. */
export function isCarried(scope: Scope, number: number | undefined): boolean {
  if (number === undefined) return scope.base !== scope.settings.Base;
  return scope.state.briefs.list[number - 1]?.closed !== undefined || baseOfBrief(scope, number) !== scope.base;
}

/** A check that was never run here is stale, and so the engine runs it without being asked. */
const NOT_RUN: Proof = { passed: false, fingerprint: "", commit: "", runs: [], by: "engine" };

function asCarried<T extends Criterion | Test>({ base }: Scope, check: T): T {
  const proof = check.carried?.find((each) => each.base === base) ?? check.proof ?? NOT_RUN;
  const atStart = "owner" in check && check.proof?.atStart?.failed ? check.proof.atStart : undefined;
  return { ...check, proof: { ...proof, atStart } };
}

export interface Checks {
  criteria: Criterion[];
  tests: Test[];
}

/**
 * What must pass on a base: the checks of its own briefs, and those of every other brief whose work it `holds`.
 * Each has the proof that counts here.
 */
export function checksOn(scope: Scope, holds: readonly number[] = []): Checks {
  const here = <T extends Criterion | Test>(check: T, brief: number | undefined, travels: boolean): T | [] => {
    if (!isCarried(scope, brief)) return check;
    return travels && (brief === undefined || holds.includes(brief)) ? asCarried(scope, check) : [];
  };
  const { criteria, testing } = scope.state;
  return {
    criteria: Object.values(criteria.byId).flatMap((each) => here(each, each.brief, !each.manual)),
    tests: Object.values(testing.byId).flatMap((each) => here(each, briefOfTest(each), true)),
  };
}

/** The team's base, and the branches of its briefs. */
export function baseNames({ settings, state }: Team): string[] {
  return [...new Set([settings.Base, ...state.briefBranches.map(({ name }) => name)])];
}
