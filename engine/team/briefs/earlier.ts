import { sha256 } from "../../digest.ts";
import { type Failure, refusal } from "../../failure.ts";
import { commandLine, oneLine, some } from "../../text.ts";
import type { BarComparison } from "../bar/state.ts";
import { checkKeyOf } from "../checks/flaky.ts";
import type { Check, CheckRun } from "../checks/run.ts";
import { checksOf } from "../criteria/rules.ts";
import type { TeamEvent } from "../events.ts";
import type { Reason } from "../loop/reason.ts";
import type { TeamState } from "../state.ts";
import { selfcheckCommand } from "../tasks/next-step.ts";
import type { Task } from "../tasks/task.ts";
import { briefOfTest } from "../tests/state.ts";
import type { Checks } from "./scope.ts";
import type { Brief } from "./state.ts";

/** The checks of a finished brief go on as regression checks, until a later brief asks for something else. */

interface EarlierCheck {
  id: string;
  brief: Brief;
  commands: Check[];
}

export function finishedBrief({ briefs }: TeamState, number = 0): Brief | undefined {
  const brief = briefs.list[number - 1];
  return brief?.finished || brief?.closed ? brief : undefined;
}

/** Those that passed when they were last run. */
export function earlierChecks(state: TeamState, { criteria, tests }: Checks): EarlierCheck[] {
  return [
    ...criteria.map((each) => ({ ...each, commands: checksOf(each) })),
    ...tests.map((each) => ({
      ...each,
      brief: briefOfTest(each),
      commands: [{ command: each.command, script: each.script }],
    })),
  ].flatMap(({ id, brief: number, commands, proof }) => {
    const brief = finishedBrief(state, number);
    return brief && proof?.passed && commands.length > 0 ? { id, brief, commands } : [];
  });
}

export function earlierText({ id, brief, commands }: EarlierCheck): string {
  const shown = commands.map(({ command }) => commandLine(command, 120)).join("; ");
  return `${id}, of brief ${brief.number} (${oneLine(brief.text, 100)}): ${shown}`;
}

export type Broken = EarlierCheck & { run: CheckRun };

export function breaksEarlier(task: Task, broken: readonly Broken[]): Failure {
  const ids = broken.map(({ id }) => id);
  return refusal(
    "breaks-earlier",
    `${task.id} breaks ${some(ids)}, which passed before it, and is back in doing.`,
    `Fix it. Only if the user's words ask for that change, run \`${selfcheckCommand(task)} --outdates ${ids.join(",")}\`, and its reviewer must agree.`,
  );
}

/** Each is a lowering, which the task's reviewer accepts as it does any other. */
export function withOutdated({ changes, lowerings }: BarComparison, broken: readonly Broken[]): BarComparison {
  const outdated = broken.map(({ id, commands }) => {
    const blob = sha256(commands.map((check) => checkKeyOf(check)).join());
    return { path: id, what: "test", how: "outdated", blob, needs: "reviewer" } as const;
  });
  const reasons = broken.map((check) => {
    const why = `it fails on the new code, and is removed if this lands. It is ${earlierText(check)}`;
    return { check: check.id, why, run: check.run.run };
  });
  return { changes: [...changes, ...outdated], lowerings: [...lowerings, ...reasons] };
}

/** As the task lands. */
export function removalsOf({ criteria, testing }: TeamState, { id, submission, accepted = [] }: Task): TeamEvent[] {
  return (submission?.bar?.changes ?? []).flatMap(({ path, how }): TeamEvent | [] => {
    const agreed = accepted.findLast((each) => how === "outdated" && each.path === path);
    if (!agreed) return [];
    const reason = `${id} outdates it, and ${agreed.by} accepted that: ${agreed.reason}`;
    if (criteria.byId[path]) return { type: "criterion.removed", criterion: path, reason };
    return testing.byId[path] ? { type: "test.removed", test: path, reason } : [];
  });
}

/** The latest brief that has landed work since this one was finished. */
export function briefAfter(state: TeamState, number = 0): Brief | undefined {
  return finishedBrief(state, number) && state.briefs.list.slice(number).findLast(({ landings }) => landings > 0);
}

/** Whether a failure is a regression or the change that was asked for takes judgement, so no repair is filed unasked. */
export function maybeOutdated(state: TeamState, trouble: string, remove: string, number?: number): Partial<Reason> {
  const [own, later] = [finishedBrief(state, number), briefAfter(state, number)];
  if (!own || !later) return {};
  const named = ({ number: each, text }: Brief): string => `brief ${each} (${oneLine(text, 300)})`;
  const choice = `If that asks for this change, add no task, and run \`${remove} --by ceo --reason "Brief ${later.number} asks for something else."\`.`;
  return { message: `${trouble} It is of ${named(own)}, and ${named(later)} has landed since. ${choice}`, lane: "ceo" };
}
