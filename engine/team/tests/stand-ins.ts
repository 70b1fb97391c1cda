import { finishedBrief } from "../briefs/earlier.ts";
import { baseOfBrief, checksOn, hasOpenTasks, isAtRest, isCarried, type Scope } from "../briefs/scope.ts";
import { briefOfTask } from "../briefs/state.ts";
import type { TeamEvent } from "../events.ts";
import { formatId } from "../ids.ts";
import { type Layer, ROLES, roleOf } from "../roster/roles.ts";
import { Subject } from "../subjects.ts";
import type { Closing } from "../tasks/events.ts";
import type { Task } from "../tasks/task.ts";
import { type Gap, gapsOf, WHOLE_PROJECT } from "./matrix.ts";
import type { Test, TestTerms } from "./state.ts";

/** The check that a role's landed task passed stands in as its layer's test, until the role registers one. */

const MOST_LOOKED_AT = 200;

export function checkOfLanded({ submission, owner, area }: Task): Closing["check"] {
  return submission?.test && owner ? { ...submission.test, layer: ROLES[roleOf(owner)].layer, area } : undefined;
}

/** The latest is the likeliest to hold on the base, and above all one that has passed in a clean checkout. */
export function standInFor(scope: Scope, holds: readonly number[], { area, layer }: Gap): TestTerms | undefined {
  const { briefs, landed, testing } = scope.state;
  const offers = scope.state.past(Subject.checks(layer), MOST_LOOKED_AT).flatMap(({ seq, event }) => {
    if (event.type !== "task.closed" || !event.check) return [];
    const serves = briefOfTask(briefs, event, seq)?.number;
    const isHere = serves === undefined || !isCarried(scope, serves) || holds.includes(serves);
    const isGone = [landed.reverted, landed.waived, testing.refused].some((list) => list?.includes(event.task));
    const fits = area === undefined || testing.required.length === 0 || area === event.check.area;
    return isHere && fits && !isGone ? { ...event.check, from: event.task, serves } : [];
  });
  const best = offers.findLast(({ inWorktree }) => !inWorktree) ?? offers.at(-1);
  return best && { layer, areas: [area ?? WHOLE_PROJECT], command: best.command, from: best.from, serves: best.serves };
}

/** The stand-ins that a test in this layer and these areas makes needless. One that another branch or an earlier STOP rests on stays. */
export function standInsUnder(scope: Scope, { layer, areas }: { layer: Layer; areas: string[] }): Test[] {
  const { testing, briefs } = scope.state;
  const isOfOtherBase = (number = 0): boolean =>
    number > 0 && !briefs.list[number - 1]?.closed && baseOfBrief(scope, number) !== scope.base;
  return Object.values(testing.byId).filter(
    (test) =>
      test.from &&
      test.layer === layer &&
      test.areas.every((area) => area === WHOLE_PROJECT || areas.includes(area)) &&
      !isOfOtherBase(test.serves) &&
      (test.proof?.passed === false || !finishedBrief(scope.state, test.serves)),
  );
}

/** They are registered once nothing more is to land, so that most landings cost nothing for it. */
export function standInsDue(scope: Scope, holds: readonly number[] = []): TestTerms[] {
  if (hasOpenTasks(scope) || isAtRest(scope)) return [];
  return gapsOf(scope.state, checksOn(scope, holds).tests).flatMap((gap) => standInFor(scope, holds, gap) ?? []);
}

export function decideStandIns(scope: Scope, holds: readonly number[] = []): TeamEvent[] {
  return standInsDue(scope, holds).map((terms, at) => ({
    type: "test.added",
    test: formatId("TS", (scope.state.ids.TS ?? 0) + at + 1),
    ...terms,
  }));
}
