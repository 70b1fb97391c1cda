import { shownWord } from "../../text.ts";
import { acceptanceReasons } from "../briefs/acceptance.ts";
import { maybeOutdated } from "../briefs/earlier.ts";
import { briefFlag, checksOn, hasOpenTasks, isAtRest, isOn } from "../briefs/scope.ts";
import { standingOf } from "../checks/run.ts";
import { coverOf, laneFor } from "../roster/names.ts";
import { type Layer, roleOfLayer } from "../roster/roles.ts";
import { type Gap, gapsOf, WHOLE_PROJECT } from "../tests/matrix.ts";
import { standInFor, standInsDue } from "../tests/stand-ins.ts";
import { briefOfTest, type Test } from "../tests/state.ts";
import type { Turn } from "../turn.ts";
import { mentions } from "./person-reasons.ts";
import { afterRevert, fixAwaitsPerson, HOLLOW, TROUBLE } from "./proof-reasons.ts";
import { type LoopFacts, type Reason, VERIFY } from "./reason.ts";

function addCommand(turn: Turn, layer: Layer, area = turn.state.testing.required[0]?.area ?? WHOLE_PROJECT): string {
  const lane = laneFor(turn.state.roster, roleOfLayer(layer));
  return `teamwork tests add --layer ${layer} --area ${shownWord(area)}${briefFlag(turn)} --by ${lane} --command "<command>"`;
}

/** Whether the work will fill a gap by itself: with a task's check, or with the test that a brief's acceptance brings. */
function isComing(turn: Turn, gap: Gap, holds: readonly number[]): boolean {
  const { testing, tasks, roster, briefs } = turn.state;
  if (standInFor(turn, holds, gap)) return true;
  const isAnyArea = gap.area === undefined || testing.required.length === 0;
  if (!isAnyArea) return false;
  if (gap.layer === "acceptance")
    return acceptanceReasons(turn).length > 0 || (briefs.list.length > 0 && hasOpenTasks(turn));
  const role = roleOfLayer(gap.layer);
  return tasks.count((task) => isOn(turn, task) && (task.role === role || coverOf(roster, task.role) === role)) > 0;
}

function gapReason(turn: Turn, { area, layer }: Gap): Reason {
  const role = roleOfLayer(layer);
  return {
    code: area ? "layer-missing" : "role-untested",
    subject: area ? `${area}/${layer}` : role,
    message: area ? `The area ${area} has no ${layer} test.` : `${role} has no test in its layer, ${layer}.`,
    fix: addCommand(turn, layer, area),
    lane: laneFor(turn.state.roster, role),
  };
}

function testReason(turn: Turn, test: Test, fingerprint: string | undefined): Reason | [] {
  const { id: subject, layer, from, areas } = test;
  const standing = standingOf(test.proof, fingerprint);
  if (standing === "passed") return [];
  const remove = (reason: string): string => `teamwork tests rm ${subject} --by ceo --reason "${reason}"`;
  if (test.hollow)
    return {
      code: "check-hollow",
      subject,
      message: `${subject} ${HOLLOW}`,
      fix: remove("It cannot fail."),
      lane: "ceo",
    };
  const message = `${subject} (${layer}${from ? `, the check of ${from}` : ""}) ${TROUBLE[standing]}.`;
  const about = {
    code: `test-${standing}`,
    subject,
    message,
    lane: laneFor(turn.state.roster, roleOfLayer(layer)),
  } as const;
  if (standing !== "failed") return { ...about, fix: VERIFY };
  const better =
    from && ` If it is the check that is out of date, give the layer a test: \`${addCommand(turn, layer, areas[0])}\`.`;
  return {
    ...about,
    message: `${message}${better ?? ""}`,
    fix: `teamwork task add developer "Make ${subject} pass"${briefFlag(turn)}`,
    ...maybeOutdated(turn.state, message, `teamwork tests rm ${subject}`, briefOfTest(test)),
    ...(afterRevert(turn, message, remove("Its work was reverted.")) ??
      fixAwaitsPerson(turn, ({ title }) => mentions(title, subject))),
  };
}

export function testReasons(turn: Turn, { holds = [], fingerprint }: LoopFacts): Reason[] {
  const { tests } = checksOn(turn, holds);
  const gaps = (isAtRest(turn) ? [] : gapsOf(turn.state, tests)).filter((gap) => !isComing(turn, gap, holds));
  const standIns = standInsDue(turn, holds).map(({ layer, from = "" }): Reason => {
    const message = `The check of ${from}, which stands as the ${layer} test, has not been run on ${turn.base}.`;
    return { code: "test-unproved", subject: roleOfLayer(layer), message, fix: VERIFY, lane: "ceo" };
  });
  return [
    ...gaps.map((gap) => gapReason(turn, gap)),
    ...standIns,
    ...tests.flatMap((test) => testReason(turn, test, fingerprint)),
  ];
}
