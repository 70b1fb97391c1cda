import { badInput, cannotAnswer, refusal } from "../../failure.ts";
import { requireOpenBrief } from "../briefs/lookup.ts";
import { latestBrief } from "../briefs/rules.ts";
import { type Check, type ProofStanding, standingOf } from "../checks/run.ts";
import type { TeamEvent } from "../events.ts";
import { confirmCommand } from "../person/open-questions.ts";
import { ADD_REVIEWER } from "../roster/names.ts";
import { roleOf } from "../roster/roles.ts";
import type { Roster } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { decideRequirementChanged } from "../tasks/requirements.ts";
import { lacksRight, overrule, requireRight, type Turn } from "../turn.ts";
import type { Criterion, CriterionTerms } from "./state.ts";

export function findCriterion(state: TeamState, id: string): Criterion {
  const criterion = state.criteria.byId[id];
  if (criterion) return criterion;
  throw cannotAnswer("unknown-criterion", `There is no criterion ${id}.`, "Run `teamwork criteria list`.");
}

/** `passed-before`: it passes, but so it did where its brief began. */
export type CriterionStanding = ProofStanding | "passed-before";

/** The person's answer does not go stale when the code changes. */
export function criterionStanding({ proof, answer }: Criterion, fingerprint: string | undefined): CriterionStanding {
  if (answer) return answer.passed ? "passed" : "failed";
  const standing = standingOf(proof, fingerprint);
  return standing === "passed" && proof?.atStart?.failed === false ? "passed-before" : standing;
}

/** Once its brief has been accepted, a criterion is a regression check, and what was seen at the start stands. */
export function mustFailAtStart({ briefs }: TeamState, { brief: number, holds, proof }: Criterion): boolean {
  const brief = briefs.list[number - 1];
  return !holds && !brief?.finished && !(brief?.acceptance && proof?.atStart?.failed);
}

/** Evidence that has failed is run again with any other, until it passes or the CEO reopens the criterion. */
export function checksOf({ check, script, evidence, proof }: Criterion, given?: string): Check[] {
  const kept = given === undefined || proof?.passed === false ? evidence : undefined;
  const others = [...new Set([kept, given])].flatMap((command) => (command && command !== check ? { command } : []));
  return [...(check ? [{ command: check, script }] : []), ...others];
}

export function nextCriterionId(state: TeamState): string {
  return `AC-${(state.ids.AC ?? 0) + 1}`;
}

function termsOf({ text, owner, check, script, holds, manual, brief }: CriterionTerms): string {
  return JSON.stringify([text, owner, check, script, holds, manual, brief]);
}

/** Adds a criterion to the latest brief, or changes one, which also voids its proof. */
export function decideCriterion(
  turn: Turn,
  id: string,
  terms: Omit<CriterionTerms, "brief"> & { brief?: number },
): TeamEvent[] {
  const known = turn.state.criteria.byId[id];
  if (terms.manual && terms.check) {
    const message = "A manual criterion has no check: it is for what no command can tell.";
    throw badInput(message, "Give --manual or --check, not both.");
  }
  if ((terms.holds || terms.script) && !terms.check)
    throw badInput(
      `--${terms.holds ? "holds" : "script"} is about a check, and none was given.`,
      'Add --check "<command>".',
    );
  if (!known && turn.state.past(id).length > 0) {
    throw refusal(
      "id-used",
      `${id} was removed, and ids are never reused.`,
      `Use --id ${nextCriterionId(turn.state)}.`,
    );
  }
  const brief = terms.brief ?? known?.brief ?? latestBrief(turn);
  if (brief !== known?.brief && (brief > 1 || turn.state.briefs.list.length > 0)) requireOpenBrief(turn.state, brief);
  const wanted = { ...terms, manual: terms.manual || undefined, holds: terms.holds || undefined, brief };
  if (known && termsOf(known) === termsOf(wanted)) return [];
  return [
    ...overrule(turn, id, known && lacksRight(turn, "direct", `change ${id}`)),
    { type: "criterion.set", criterion: id, ...wanted },
    ...(known && known.text !== terms.text ? decideRequirementChanged(turn, brief, id, terms.text) : []),
  ];
}

export function decideRemoveCriterion(turn: Turn, id: string, reason?: string): TeamEvent[] {
  findCriterion(turn.state, id);
  return [
    ...overrule(turn, id, lacksRight(turn, "direct", "remove a criterion")),
    { type: "criterion.removed", criterion: id, reason },
  ];
}

export function decideReopen(turn: Turn, id: string, reason?: string): TeamEvent[] {
  const { proof, answer } = findCriterion(turn.state, id);
  if (proof?.passed === false || answer?.passed === false) requireRight(turn, "direct", "set aside a failure");
  return proof || answer ? [{ type: "criterion.reopened", criterion: id, reason }] : [];
}

/** An instance that may verify the criterion: a reviewer where one can. */
export function verifierOf(roster: Roster, criterion: Criterion): string | undefined {
  const others = roster.instances.filter(({ role }) => role !== criterion.owner);
  return (others.find(({ role }) => role === "reviewer") ?? others[0])?.name;
}

export function verifyCommand(roster: Roster, criterion: Criterion): string {
  if (criterion.manual) return confirmCommand(criterion.id);
  const verifier = verifierOf(roster, criterion);
  if (verifier === undefined) return ADD_REVIEWER;
  return `teamwork criteria verify ${criterion.id} --by ${verifier}${criterion.check ? "" : ' --evidence "<command>"'}`;
}

function verifyHint({ state: { roster }, by }: Turn, criterion: Criterion): string {
  const verifier = verifierOf(roster, criterion) ?? "ceo";
  return `${verifier === by ? "Run" : `Ask ${verifier} to run`} \`${verifyCommand(roster, criterion)}\`.`;
}

export function admitVerifier(turn: Turn, criterion: Criterion, hasEvidence: boolean): TeamEvent[] {
  const hint = verifyHint(turn, criterion);
  if (criterion.manual) {
    const message = `${criterion.id} is manual, so only the person's answer verifies it.`;
    throw refusal("manual-criterion", message, `Ask the person to run \`${confirmCommand(criterion.id)}\`.`);
  }
  const own =
    roleOf(turn.by) === criterion.owner &&
    refusal("own-criterion", `${criterion.owner} owns ${criterion.id}, so another role must verify it.`, hint);
  const events = overrule(turn, criterion.id, own);
  if (!criterion.check && !criterion.evidence && !hasEvidence) {
    throw refusal("no-evidence", `${criterion.id} has no check, so there is nothing to run.`, hint);
  }
  return events;
}

/** A proof counts only for the terms that were in force when its runs began. */
export function requireUnchanged(state: TeamState, before: Criterion): void {
  if (termsOf(findCriterion(state, before.id)) === termsOf(before)) return;
  const hint = "Run this again.";
  throw refusal("criterion-changed", `${before.id} changed while it was being checked.`, hint);
}

/** Whoever reopens a criterion doubts its last run, so that cannot answer for the next. */
export function wasReopened(state: TeamState, id: string): boolean {
  const last = state.past(id).findLast(({ event }) => /^criterion\.(reopened|checked)$/.test(event.type));
  return last?.event.type === "criterion.reopened";
}
