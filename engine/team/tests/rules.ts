import { cannotAnswer, refusal } from "../../failure.ts";
import { briefToAccept } from "../briefs/acceptance.ts";
import { requireOpenBrief } from "../briefs/lookup.ts";
import { currentBrief } from "../briefs/scope.ts";
import { checkKeyOf } from "../checks/flaky.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { coverOf, laneFor } from "../roster/names.ts";
import { type Layer, roleOf, roleOfLayer } from "../roster/roles.ts";
import type { Roster } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { type Created, lacksRight, overrule, type Turn } from "../turn.ts";
import { defaultLayers } from "./matrix.ts";
import { standInsUnder } from "./stand-ins.ts";
import type { Test, TestTerms } from "./state.ts";

export function findTest(state: TeamState, id: string): Test {
  const test = state.testing.byId[id];
  if (!test) throw cannotAnswer("unknown-test", `There is no test ${id}.`, "Run `teamwork tests list`.");
  return test;
}

export function decideRequire(turn: Turn, area: string, layers: Layer[] | undefined, reason: string): TeamEvent[] {
  return [
    ...overrule(turn, area, lacksRight(turn, "plan-tests", "set the required layers")),
    { type: "layers.required", area, layers: layers ?? defaultLayers(turn.state.roster), reason },
  ];
}

/** A reviewer's acceptance test, registered while a brief waits for one, is that brief's. */
export function decideTest(turn: Turn, terms: TestTerms): Created {
  if (terms.brief !== undefined) requireOpenBrief(turn.state, terms.brief);
  const brief = terms.layer === "acceptance" ? briefToAccept(turn, terms.brief)?.number : undefined;
  const same = Object.values(turn.state.testing.byId).find(
    (test) => brief && test.brief === brief && checkKeyOf(test) === checkKeyOf(terms),
  );
  const id = same?.id ?? nextId(turn.state.ids, "TS");
  const serves = brief ? undefined : (terms.brief ?? currentBrief(turn));
  const standIns = standInsUnder(turn, terms);
  const replaces = standIns.length > 0 ? standIns.map((test) => test.id) : undefined;
  // The report must name one that was failing.
  const removed = standIns
    .filter(({ proof }) => proof?.passed === false)
    .map(
      (test): TeamEvent => ({ type: "test.removed", test: test.id, reason: `It failed, and ${id} took its place.` }),
    );
  return { id, events: [...removed, { type: "test.added", test: id, ...terms, brief, serves, replaces }] };
}

export function decideRemoveTest(turn: Turn, id: string, reason?: string): TeamEvent[] {
  findTest(turn.state, id);
  return [
    ...overrule(turn, id, lacksRight(turn, "plan-tests", "remove a test")),
    { type: "test.removed", test: id, reason },
  ];
}

function runCommand(roster: Roster, test: Test): string {
  return `teamwork tests run ${test.id} --by ${laneFor(roster, roleOfLayer(test.layer))}`;
}

export function admitRunner(turn: Turn, test: Test): TeamEvent[] {
  const owner = coverOf(turn.state.roster, roleOfLayer(test.layer));
  const message = `${test.id} is in the ${test.layer} layer, which ${owner} owns.`;
  const hint = `Ask ${owner} to run \`${runCommand(turn.state.roster, test)}\`.`;
  return overrule(turn, test.id, roleOf(turn.by) !== owner && refusal("not-layer-owner", message, hint));
}
