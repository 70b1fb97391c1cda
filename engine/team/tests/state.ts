import { type Check, carry, outdateProofs, outlasts, type Proof, type Proved } from "../checks/run.ts";
import type { Layer } from "../roster/roles.ts";
import type { Slice } from "../slice.ts";
import { Subject } from "../subjects.ts";

export interface TestTerms extends Check {
  layer: Layer;
  areas: string[];
  title?: string;
  /** It is this brief's acceptance test. */
  brief?: number;
  /** For any other test: the brief that it was registered under. It may not exist where that work has not gone. */
  serves?: number;
  /** It is this landed task's check, which stands in until the layer has a test of its own. */
  from?: string;
}

export interface Test extends TestTerms, Proved {
  id: string;
  /** It passes without the project. */
  hollow?: boolean;
}

export function briefOfTest({ brief, serves }: TestTerms): number | undefined {
  return brief ?? serves;
}

interface Requirement {
  area: string;
  layers: Layer[];
  reason: string;
}

export type TestEvent =
  | ({ type: "layers.required" } & Requirement)
  | ({ type: "test.added"; test: string; replaces?: string[] } & TestTerms)
  | { type: "test.checked"; test: string; proof: Proof; base?: string }
  | { type: "test.removed"; test: string; reason?: string };

interface Tests {
  required: Requirement[];
  byId: Record<string, Test>;
  /** The tasks whose checks were removed as tests, and do not come back. */
  refused?: string[];
}

export const testing: Slice<Tests> = {
  initial: () => ({ required: [], byId: {} }),
  files: (event) => (event.type === "task.closed" && event.check ? [Subject.checks(event.check.layer)] : undefined),
  on: {
    "setup.added": outdateProofs,
    "setup.cleared": outdateProofs,
    "setup.replaced": outdateProofs,
    "layers.required": (state, { area, layers, reason }) => {
      state.required = [...state.required.filter((each) => each.area !== area), { area, layers, reason }];
    },
    "test.added": (state, { type: _, test: id, replaces = [], ...terms }) => {
      for (const each of replaces) delete state.byId[each];
      state.byId[id] = { id, ...terms };
    },
    "test.checked": ({ byId }, { test, proof, base }) =>
      base ? carry(byId[test], base, proof) : Object.assign(byId[test] ?? {}, { proof, hollow: undefined }),
    "brief.closed": ({ byId }, { brief, how }) => {
      for (const each of Object.values(byId))
        if (briefOfTest(each) === brief && !outlasts(each, how)) delete byId[each.id];
    },
    "check.refused": ({ byId }, { test = "" }) => Object.assign(byId[test] ?? {}, { hollow: true, proof: undefined }),
    "test.removed": (state, { test }) => {
      const { from } = state.byId[test] ?? {};
      if (from) state.refused = [...(state.refused ?? []), from];
      delete state.byId[test];
    },
  },
};
