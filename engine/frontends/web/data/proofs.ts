import { join } from "node:path";
import { standings } from "../../../delivery/loop/standings.ts";
import { stopFacts } from "../../../delivery/loop/verdict.ts";
import { cannotAnswer } from "../../../failure.ts";
import type { Session } from "../../../project/session.ts";
import { readText } from "../../../system/files/read.ts";
import { findRevision } from "../../../system/git/revisions.ts";
import { basesInPlay, briefsOn } from "../../../team/briefs/scope.ts";
import { runsUnder } from "../../../team/checks/flaky.ts";
import { type CheckRun, hasPassed, type ProofStanding } from "../../../team/checks/run.ts";
import { gateSteps } from "../../../team/gates/reuse.ts";
import type { TeamState } from "../../../team/state.ts";
import { matrixOf } from "../../../team/tests/matrix.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { verdictOf } from "./overview.ts";
import { pageOf, type Query } from "./paging.ts";

const WORST_FIRST: ProofStanding[] = ["failed", "stale", "unproved", "passed"];
const MOST_EARLIER = 10;

/** A run without its output, which is read when it is opened. */
export type RunRow = Omit<CheckRun, "tail"> & { at: string };

export function runRows(state: TeamState, ids: readonly string[]): RunRow[] {
  return [...new Set(ids)].flatMap((id) =>
    state
      .past(id)
      .flatMap(({ event, at }) =>
        event.type === "run.recorded" && event.run === id ? { ...event, tail: undefined, at } : [],
      ),
  );
}

/** The runs that were made for a subject, and those of others that answered for it. */
export function runIdsOf(state: TeamState, subject: string): string[] {
  const ids = state
    .past(subject)
    .flatMap(({ event }) => (event.type === "run.recorded" || event.type === "run.reused" ? event.run : []));
  return [...new Set(ids)];
}

async function factsOf(live: LiveTeam) {
  const { verdict } = await live.cached(verdictOf);
  const facts = await stopFacts(live.session, verdict === "STOP");
  return { lowered: facts.lowered, summaries: new Map(facts.proofs.map(({ id, summary }) => [id, summary])) };
}

const standingsOf = ({ session }: LiveTeam) => standings(session);

export async function criteriaRows(live: LiveTeam, brief?: number) {
  const [{ criteria }, { summaries }] = await Promise.all([live.cached(standingsOf), live.cached(factsOf)]);
  return criteria
    .filter((each) => brief === undefined || each.brief === brief)
    .map(({ script: _, ...each }) => ({ ...each, standing: each.status, summary: summaries.get(each.id) }));
}

/** By gate: its latest run on this commit's tree, whoever asked for it. */
async function gateRunsAt(session: Session, commit: string | undefined): Promise<Map<string, RunRow[]>> {
  const tree = commit && (await findRevision(session.team.project.root, commit))?.tree;
  const steps = tree ? gateSteps(session, tree, () => true, {}) : [];
  const latest = (key: string): string[] =>
    runsUnder(session.state, key)
      .slice(-1)
      .map(({ run }) => run);
  return new Map(steps.map(({ gate, gateKey }) => [gate.name, runRows(session.state, latest(gateKey))]));
}

/** Each gate on each base: where its open work began, and as it stands. */
async function gateRows({ session }: LiveTeam) {
  const { gates, briefs, origin } = session.state;
  const rows = basesInPlay(session).map(async (base) => {
    const own = session.on(base);
    const open = briefsOn(own.turn());
    const first = open.find(({ finished }) => !finished) ?? open.at(-1);
    const start = first ? briefs.starts[first.number] : origin.commit;
    const [before, after] = await Promise.all([
      gateRunsAt(own, start),
      gateRunsAt(own, (await own.base.findTip())?.commit),
    ]);
    return gates.list.map(({ name, command }) => {
      const runs = after.get(name) ?? [];
      const standing = runs.length === 0 ? "unproved" : runs.every(hasPassed) ? "passed" : "failed";
      return { name, command, base, standing, before: before.get(name) ?? [], after: runs };
    });
  });
  return (await Promise.all(rows)).flat();
}

export async function proofs(live: LiveTeam, query: Query) {
  const { state } = live.session;
  const [{ tests: all }, { lowered, summaries }, gates] = await Promise.all([
    live.cached(standingsOf),
    live.cached(factsOf),
    gateRows(live),
  ]);
  return {
    lowered: pageOf(lowered, { page: query.lowered }, (each) => each),
    criteria: pageOf(await criteriaRows(live), { page: query.criteria }, (each) => each),
    gates,
    waiver: state.gates.waiver,
    matrix: matrixOf(state, all).map(({ area, layer, tests }) => {
      const seen = new Set(tests.map(({ status }) => status));
      return { area, layer, tests: tests.length, standing: WORST_FIRST.find((each) => seen.has(each)) };
    }),
    tests: pageOf(all, query, ({ script: _, ...each }) => ({
      ...each,
      standing: each.status,
      summary: summaries.get(each.id),
    })),
  };
}

/** The runs behind one criterion or test: on the code from before the work, on the code as it was last proved, and others. */
export function proof({ session: { state } }: LiveTeam, { id = "" }: Query) {
  const [criterion, test] = [state.criteria.byId[id], state.testing.byId[id]];
  const check = criterion ?? test;
  if (!check?.id) throw cannotAnswer("unknown-check", `There is no check ${oneLine(id, 40)}.`, "Reload the page.");
  // A test has a run from before the work where a criterion has the same command.
  const twin = criterion ?? Object.values(state.criteria.byId).find((each) => each.check === test?.command);
  const before = [twin?.proof?.atStart?.run ?? []].flat();
  const after = check.proof?.runs ?? [];
  const others = runIdsOf(state, id).filter((run) => !before.includes(run) && !after.includes(run));
  const earlier = runRows(state, others.slice(-MOST_EARLIER).reverse());
  const atStart =
    before.length > 0 ? runRows(state, before) : earlier.filter(({ purpose }) => purpose === "start").slice(0, 1);
  return {
    script: check.script,
    before: atStart,
    after: runRows(state, after),
    earlier: earlier.filter((run) => !atStart.includes(run)),
  };
}

/** A run's log was masked and bounded when it was written. It is a cache; the ledger keeps the end of a failure. */
export function output({ session: { state, team } }: LiveTeam, { id = "" }: Query) {
  const [run] = state.past(id).flatMap(({ event }) => (event.type === "run.recorded" && event.run === id ? event : []));
  if (!run) throw cannotAnswer("unknown-run", `There is no run ${oneLine(id, 40)}.`, "Run `teamwork ledger show`.");
  return {
    run: runRows(state, [id])[0] as RunRow,
    text: readText(join(team.paths.logs, `${run.run}.log`)) ?? run.tail ?? null,
  };
}
