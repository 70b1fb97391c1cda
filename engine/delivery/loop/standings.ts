import type { Session } from "../../project/session.ts";
import { checksOn, isCarried } from "../../team/briefs/scope.ts";
import { type ProofStanding, standingOf } from "../../team/checks/run.ts";
import { type CriterionStanding, criterionStanding } from "../../team/criteria/rules.ts";
import type { Criterion } from "../../team/criteria/state.ts";
import { briefOfTest, type Test } from "../../team/tests/state.ts";
import { ENGINE } from "../../team/turn.ts";
import { baseFacts } from "./facts.ts";
import { survey } from "./survey.ts";

interface Standings {
  criteria: (Criterion & { status: CriterionStanding })[];
  tests: (Test & { status: ProofStanding })[];
}

/** How each check stands on one brief's base. Without a brief: on its own base, or else on the first that has its work. */
export async function standings(session: Session, brief?: number): Promise<Standings> {
  const all = await survey(session, { brief });
  const usual = session.on(undefined).turn(ENGINE);
  if (brief === undefined && !all.some(({ turn }) => turn.base === turn.settings.Base))
    all.push({ turn: usual, facts: await baseFacts(session.team, usual) });
  const criteria = new Map<string, Standings["criteria"][number]>();
  const tests = new Map<string, Standings["tests"][number]>();
  for (const { turn, facts } of all) {
    const here = checksOn(turn, facts.holds);
    for (const each of here.criteria)
      if (!criteria.has(each.id) || !isCarried(turn, each.brief))
        criteria.set(each.id, { ...each, status: criterionStanding(each, facts.fingerprint) });
    for (const each of here.tests)
      if (!tests.has(each.id) || !isCarried(turn, briefOfTest(each)))
        tests.set(each.id, { ...each, status: standingOf(each.proof, facts.fingerprint) });
  }
  const { state } = session;
  return {
    criteria: Object.keys(state.criteria.byId).flatMap((id) => criteria.get(id) ?? []),
    tests: Object.keys(state.testing.byId).flatMap((id) => tests.get(id) ?? []),
  };
}
