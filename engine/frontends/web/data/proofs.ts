import { stopFacts } from "../../../delivery/loop/verdict.ts";
import type { ProofStanding } from "../../../team/checks/run.ts";
import { criterionStanding } from "../../../team/criteria/rules.ts";
import { matrixOf } from "../../../team/tests/matrix.ts";
import { testStanding } from "../../../team/tests/rules.ts";
import type { LiveTeam } from "../live.ts";
import { verdictOf } from "./overview.ts";
import { pageOf, type Query } from "./paging.ts";

const WORST_FIRST: ProofStanding[] = ["failed", "stale", "unproved", "passed"];

export async function proofs(live: LiveTeam, query: Query) {
  const { fingerprint, verdict } = await live.cached(verdictOf);
  const { state } = live.session;
  const criteria = Object.values(state.criteria.byId);
  const facts = await stopFacts(live.session, verdict === "STOP");
  const summaries = new Map(facts.proofs.map(({ id, summary }) => [id, summary]));
  return {
    lowered: pageOf(facts.lowered, { page: query.lowered }, (each) => each),
    criteria: pageOf(criteria, { page: query.criteria }, (each) => ({
      ...each,
      standing: criterionStanding(each, fingerprint),
      summary: summaries.get(each.id),
    })),
    matrix: matrixOf(state).map(({ area, layer, tests }) => {
      const standings = new Set(tests.map((test) => testStanding(test, fingerprint)));
      return { area, layer, tests: tests.length, standing: WORST_FIRST.find((each) => standings.has(each)) };
    }),
    tests: pageOf(Object.values(state.testing.byId), query, (each) => ({
      ...each,
      standing: testStanding(each, fingerprint),
      summary: summaries.get(each.id),
    })),
  };
}
