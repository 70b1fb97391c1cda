import { isStaffed, staffedRoles } from "../roster/names.ts";
import { type Layer, ROLES, roleOfLayer } from "../roster/roles.ts";
import type { Roster } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import type { Test, TestTerms } from "./state.ts";

export const WHOLE_PROJECT = "project";

/** One required layer of one area, with the tests that cover it. */
interface Cell<T extends TestTerms = Test> {
  area: string;
  layer: Layer;
  tests: T[];
}

export function defaultLayers(roster: Roster): Layer[] {
  return (["unit", "integration", "acceptance"] as const).filter((layer) => isStaffed(roster, roleOfLayer(layer)));
}

/** Until an area is declared there is one, the whole project, and a test of any part of it counts. */
export function matrixOf<T extends TestTerms = Test>(
  { testing, roster }: TeamState,
  tests = Object.values<TestTerms>(testing.byId) as T[],
): Cell<T>[] {
  const declared = testing.required.length > 0;
  const required = declared ? testing.required : [{ area: WHOLE_PROJECT, layers: defaultLayers(roster) }];
  return required.flatMap(({ area, layers }) =>
    layers.map((layer) => ({
      area,
      layer,
      tests: tests.filter((test) => test.layer === layer && (!declared || test.areas.includes(area))),
    })),
  );
}

export interface Gap {
  area?: string;
  layer: Layer;
}

/** The required cells with no test, then the layers of staffed roles that have none anywhere. The criteria are the CEO's. */
export function gapsOf(state: TeamState, tests: TestTerms[] = Object.values(state.testing.byId)): Gap[] {
  const empty = matrixOf(state, tests).filter((cell) => cell.tests.length === 0);
  const counted = new Set([...tests, ...empty].map(({ layer }) => layer));
  const unowned = staffedRoles(state.roster)
    .map((role) => ROLES[role].layer)
    .filter((layer) => layer !== ROLES.ceo.layer && !counted.has(layer));
  return [...empty.map(({ area, layer }) => ({ area, layer })), ...unowned.map((layer) => ({ layer }))];
}
