import { oneLine } from "../../text.ts";
import { verifierOf, verifyCommand } from "../criteria/rules.ts";
import { laneFor } from "../roster/names.ts";
import { roleOfLayer } from "../roster/roles.ts";
import { type Standing, standingOf } from "../runs/run.ts";
import { gapsOf, WHOLE_PROJECT } from "../testing/matrix.ts";
import { runCommand } from "../testing/rules.ts";
import type { Turn } from "../turn.ts";
import type { Facts, Reason } from "./reason.ts";

const TROUBLE: Record<Exclude<Standing, "passed">, string> = {
  unproved: "has not been run",
  stale: "is stale: the code changed after it was run",
  failed: "fails on the base",
};

export function criteriaReasons({ state }: Turn, facts: Facts): Reason[] {
  const { briefs, byId } = state.criteria;
  const criteria = Object.values(byId);
  const add = 'teamwork criteria add --text "<what must be true>" --owner <role> --check "<command>"';
  const unanswered = briefs.filter(({ number }) => !criteria.some(({ brief }) => brief === number));
  const reasons = unanswered.map(({ number, text }): Reason => {
    const message = `Brief ${number} has no criterion: ${oneLine(text, 80)}`;
    return { code: "no-criteria", subject: `brief ${number}`, message, fix: `${add} --brief ${number}`, lane: "ceo" };
  });
  if (criteria.length + briefs.length === 0) {
    reasons.push({
      code: "no-criteria",
      subject: "criteria",
      message: "There is no criterion.",
      fix: add,
      lane: "ceo",
    });
  }
  for (const criterion of criteria) {
    const standing = standingOf(criterion.proof, facts.fingerprint);
    if (standing === "passed") continue;
    const { id, owner } = criterion;
    const [fix, lane] = {
      unproved: [verifyCommand(state.roster, criterion), verifierOf(state.roster, criterion)],
      stale: ["teamwork verify", "ceo"],
      failed: [`teamwork task add ${owner} "Make ${id} pass"`, "ceo"],
    }[standing];
    const message = `${id} ${TROUBLE[standing]}.`;
    reasons.push({ code: `criterion-${standing}`, subject: id, message, fix: fix ?? "", lane: lane ?? "ceo" });
  }
  return reasons;
}

export function gateReasons({ state }: Turn): Reason[] {
  if (state.gates.list.length > 0 || state.gates.waiver) return [];
  const message =
    "There is no gate. Where the project can have none, the CEO says why with `teamwork gates none --reason`.";
  return [
    { code: "no-gate", subject: "gates", message, fix: 'teamwork gates add test --command "<command>"', lane: "ceo" },
  ];
}

export function testReasons({ state }: Turn, facts: Facts): Reason[] {
  const firstArea = state.testing.required[0]?.area ?? WHOLE_PROJECT;
  const reasons = gapsOf(state).map(({ area, layer }): Reason => {
    const role = roleOfLayer(layer);
    return {
      code: area ? "layer-missing" : "role-untested",
      subject: area ? `${area}/${layer}` : role,
      message: area ? `The area ${area} has no ${layer} test.` : `${role} has no test in its layer, ${layer}.`,
      fix: `teamwork tests add --layer ${layer} --area ${area ?? firstArea} --command "<command>"`,
      lane: laneFor(state.roster, role),
    };
  });
  for (const test of Object.values(state.testing.byId)) {
    const standing = standingOf(test.proof, facts.fingerprint);
    if (standing === "passed") continue;
    const role = roleOfLayer(test.layer);
    const fix = {
      unproved: runCommand(state.roster, test),
      stale: "teamwork verify",
      failed: `teamwork task add developer "Make ${test.id} pass"`,
    }[standing];
    const message = `${test.id} (${test.layer}) ${TROUBLE[standing]}.`;
    reasons.push({ code: `test-${standing}`, subject: test.id, message, fix, lane: laneFor(state.roster, role) });
  }
  return reasons;
}
