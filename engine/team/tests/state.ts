import { type Check, outdateProofs, type Proof } from "../checks/run.ts";
import type { Layer } from "../roster/roles.ts";
import type { Slice } from "../slice.ts";

export interface TestTerms extends Check {
  layer: Layer;
  areas: string[];
  title?: string;
  /** It is this brief's acceptance test. */
  brief?: number;
}

export interface Test extends TestTerms {
  id: string;
  proof?: Proof;
  /** It passes without the project. */
  hollow?: boolean;
}

export interface Requirement {
  area: string;
  layers: Layer[];
  reason: string;
}

export type TestEvent =
  | ({ type: "layers.required" } & Requirement)
  | ({ type: "test.added"; test: string } & TestTerms)
  | { type: "test.checked"; test: string; proof: Proof }
  | { type: "test.removed"; test: string; reason?: string };

export interface Tests {
  required: Requirement[];
  byId: Record<string, Test>;
}

export const testing: Slice<Tests> = {
  initial: () => ({ required: [], byId: {} }),
  on: {
    "setup.added": outdateProofs,
    "setup.cleared": outdateProofs,
    "setup.replaced": outdateProofs,
    "layers.required": (state, { area, layers, reason }) => {
      state.required = [...state.required.filter((each) => each.area !== area), { area, layers, reason }];
    },
    "test.added": (state, { type: _, test: id, ...terms }) => {
      state.byId[id] = { id, ...terms };
    },
    "test.checked": (state, { test, proof }) => Object.assign(state.byId[test] ?? {}, { proof, hollow: undefined }),
    "check.refused": ({ byId }, { test = "" }) => Object.assign(byId[test] ?? {}, { hollow: true, proof: undefined }),
    "test.removed": (state, { test }) => delete state.byId[test],
  },
};
