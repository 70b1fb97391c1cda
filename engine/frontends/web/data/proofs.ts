import { standings } from "../../../delivery/loop/standings.ts";
import { stopFacts } from "../../../delivery/loop/verdict.ts";
import type { ProofStanding } from "../../../team/checks/run.ts";
import { matrixOf } from "../../../team/tests/matrix.ts";
import type { LiveTeam } from "../live.ts";
import { verdictOf } from "./overview.ts";
import { pageOf, type Query } from "./paging.ts";

const WORST_FIRST: ProofStanding[] = ["failed", "stale", "unproved", "passed"];

export async function proofs(live: LiveTeam, query: Query) {
  const { verdict } = await live.cached(verdictOf);
  const { state } = live.session;
  const { criteria, tests: all } = await standings(live.session);
  const facts = await stopFacts(live.session, verdict === "STOP");
  const summaries = new Map(facts.proofs.map(({ id, summary }) => [id, summary]));
  return {
    lowered: pageOf(facts.lowered, { page: query.lowered }, (each) => each),
    criteria: pageOf(criteria, { page: query.criteria }, (each) => ({
      ...each,
      standing: each.status,
      summary: summaries.get(each.id),
    })),
    matrix: matrixOf(state, all).map(({ area, layer, tests }) => {
      const seen = new Set(tests.map(({ status }) => status));
      return { area, layer, tests: tests.length, standing: WORST_FIRST.find((each) => seen.has(each)) };
    }),
    tests: pageOf(all, query, (each) => ({
      ...each,
      standing: each.status,
      summary: summaries.get(each.id),
    })),
  };
}
