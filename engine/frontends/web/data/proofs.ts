import { type ProofStanding, standingOf } from "../../../team/checks/run.ts";
import { criterionStanding } from "../../../team/criteria/rules.ts";
import { matrixOf } from "../../../team/tests/matrix.ts";
import type { LiveTeam } from "../live.ts";
import { verdictOf } from "./overview.ts";
import { pageOf, type Query } from "./paging.ts";

const WORST_FIRST: ProofStanding[] = ["failed", "stale", "unproved", "passed"];

export async function proofs(live: LiveTeam, query: Query) {
  const { fingerprint } = await live.cached(verdictOf);
  const { state } = live.session;
  const criteria = Object.values(state.criteria.byId);
  return {
    criteria: pageOf(criteria, { page: query.criteria }, (each) => ({
      ...each,
      standing: criterionStanding(each, fingerprint),
    })),
    matrix: matrixOf(state).map(({ area, layer, tests }) => {
      const standings = new Set(tests.map(({ proof }) => standingOf(proof, fingerprint)));
      return { area, layer, tests: tests.length, standing: WORST_FIRST.find((each) => standings.has(each)) };
    }),
    tests: pageOf(Object.values(state.testing.byId), query, (each) => ({
      ...each,
      standing: standingOf(each.proof, fingerprint),
    })),
  };
}
