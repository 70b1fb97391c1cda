import { oneLine } from "../../text.ts";
import { type ProofStanding, standingOf } from "../checks/run.ts";
import { criterionStanding, verifierOf, verifyCommand } from "../criteria/rules.ts";
import type { Criterion } from "../criteria/state.ts";
import { confirmCommand } from "../person/open-questions.ts";
import { USER } from "../person/state.ts";
import { laneFor } from "../roster/names.ts";
import { roleOfLayer } from "../roster/roles.ts";
import { backlogOf } from "../tasks/backlog.ts";
import type { Task } from "../tasks/task.ts";
import { gapsOf, WHOLE_PROJECT } from "../tests/matrix.ts";
import { runCommand } from "../tests/rules.ts";
import type { Turn } from "../turn.ts";
import { tasksAwaitingPerson } from "./blockers.ts";
import { mentions } from "./person-reasons.ts";
import type { LoopFacts, Reason, ReasonCode } from "./reason.ts";

const TROUBLE: Record<Exclude<ProofStanding, "passed">, string> = {
  unproved: "has not been run",
  stale: "is stale: the code changed after it was run",
  failed: "fails on the base",
};

/** If a task that would fix the failure waits for the person, so does the failure: another task would not help. */
function fixAwaitsPerson(turn: Turn, fixes: (task: Task) => boolean): Pick<Reason, "fix" | "lane"> | undefined {
  const { state } = turn;
  if (Object.keys(state.questions).length === 0) return undefined;
  const waiting = tasksAwaitingPerson(turn, backlogOf(turn));
  const fix = waiting.get([...waiting.keys()].flatMap((id) => state.tasks.get(id) ?? []).find(fixes)?.id ?? "");
  return fix === undefined ? undefined : { fix, lane: USER };
}

function criterionReason(turn: Turn, criterion: Criterion, standing: keyof typeof TROUBLE): Reason {
  const { roster } = turn.state;
  const { id, owner, manual, answer, text } = criterion;
  const about = (is: string, fix: string, lane = "ceo", code: ReasonCode = `criterion-${standing}`): Reason => {
    return { code, subject: id, message: `${id} ${is}`, fix, lane };
  };
  if (manual && !answer)
    return about(`is for the person to confirm: ${oneLine(text, 200)}`, confirmCommand(id), USER, "criterion-manual");
  const is = answer ? `was not accepted by the person: ${oneLine(answer.text, 200)}` : `${TROUBLE[standing]}.`;
  if (standing === "unproved") return about(is, verifyCommand(roster, criterion), verifierOf(roster, criterion));
  if (standing === "stale") return about(is, "teamwork verify");
  return {
    ...about(is, `teamwork task add ${owner} "Make ${id} pass"`),
    ...fixAwaitsPerson(turn, (task) => task.role === owner || mentions(task.title, id)),
  };
}

export function criteriaReasons(turn: Turn, facts: LoopFacts): Reason[] {
  const { state } = turn;
  const { briefs, byId } = state.criteria;
  const criteria = Object.values(byId);
  const add = 'teamwork criteria add --text "<what must be true>" --owner <role> --check "<command>"';
  const unanswered = briefs.filter(({ number }) => !criteria.some(({ brief }) => brief === number));
  const missing = (subject: string, message: string, fix: string): Reason => {
    return { code: "no-criteria", subject, message, fix, lane: "ceo" };
  };
  const reasons = unanswered.map(({ number, text }) =>
    missing(`brief ${number}`, `Brief ${number} has no criterion: ${oneLine(text, 80)}`, `${add} --brief ${number}`),
  );
  if (criteria.length + briefs.length === 0) reasons.push(missing("criteria", "There is no criterion.", add));
  for (const criterion of criteria) {
    const standing = criterionStanding(criterion, facts.fingerprint);
    if (standing !== "passed") reasons.push(criterionReason(turn, criterion, standing));
  }
  return reasons;
}

export function gateReasons({ state }: Turn): Reason[] {
  if (state.gates.list.length > 0 || state.gates.waiver) return [];
  const message =
    "There is no gate. A new project's are detected once its manifest lands. Where it can have none, the CEO says why with `teamwork gates none --reason`.";
  return [
    { code: "no-gate", subject: "gates", message, fix: 'teamwork gates add test --command "<command>"', lane: "ceo" },
  ];
}

export function testReasons(turn: Turn, facts: LoopFacts): Reason[] {
  const { state } = turn;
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
    const lane = laneFor(state.roster, role);
    const waits = standing === "failed" && fixAwaitsPerson(turn, ({ title }) => mentions(title, test.id));
    reasons.push({ code: `test-${standing}`, subject: test.id, message, fix, lane, ...waits });
  }
  return reasons;
}
