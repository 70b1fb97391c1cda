import { type Question, USER } from "../person/state.ts";
import { instancesOf, isStaffed } from "../roster/names.ts";
import type { TeamState } from "../state.ts";
import type { NextStep } from "../tasks/next-step.ts";
import type { Dispute, DisputeTerms } from "./state.ts";

const OFFICERS = ["ceo", "cto", "cfo"] as const;
const QUORUM = 2;

export function isParty({ parties }: DisputeTerms, instance: string): boolean {
  return parties.includes(instance);
}

/** Drawn from today's roster, so that a member who retires cannot hold up a ruling. */
export function tribunalOf(state: TeamState, dispute: DisputeTerms): string[] {
  const officers = OFFICERS.filter((role) => isStaffed(state.roster, role) && !isParty(dispute, role));
  const involved = (dispute.task ? state.past(dispute.task) : []).flatMap(({ event }) => {
    if (event.type === "review.ruled") return event.reviewer;
    return event.type === "task.claimed" ? event.lane : [];
  });
  const reviewers = instancesOf(state.roster, "reviewer").filter(
    (name) => !isParty(dispute, name) && !involved.includes(name),
  );
  return [...officers, ...reviewers.slice(0, Math.max(0, QUORUM - officers.length))];
}

export function describeTribunal(members: readonly string[]): string {
  if (members.length === 0) return "Nobody is left to sit on the tribunal, so the person rules.";
  if (members.length === 1) return `The tribunal has only one member: ${members[0]} rules alone.`;
  return `The tribunal is ${members.join(", ")}.`;
}

export function questionOn(state: TeamState, dispute: string): Question | undefined {
  return Object.values(state.questions).find((question) => question.dispute === dispute);
}

type DisputeMove = NextStep & { verb?: string };

/** Everyone who can move a dispute on. The first move is the shortest way to a ruling. */
export function movesOn(state: TeamState, dispute: Dispute): [DisputeMove, ...DisputeMove[]] {
  const { id, proposal, parties } = dispute;
  const move = (lane: string, verb: string, rest = ""): DisputeMove => ({
    lane,
    verb,
    command: `teamwork dispute ${verb} ${id} --by ${lane}${rest}`,
  });
  const ruling = ' --decision "<ruling>"';
  if (dispute.status === "open") {
    const spokeLast = dispute.rounds.at(-1)?.by ?? parties[0];
    const replies = parties.filter((party) => party !== spokeLast);
    return [
      isParty(dispute, "ceo") ? move("ceo", "escalate") : move("ceo", "resolve", ruling),
      ...replies.map((party) => move(party, "round", ' --evidence "<evidence>"')),
    ];
  }
  const members = tribunalOf(state, dispute);
  const [chair] = members;
  if (chair === undefined) {
    const question = questionOn(state, id);
    return [question ? { lane: USER, command: `teamwork answer ${question.id} "<ruling>"` } : move("ceo", "escalate")];
  }
  if (!proposal) return [move(chair, "propose", ruling)];
  const [first = move(chair, "resolve"), ...rest] = members
    .filter((member) => !proposal.signedBy.includes(member))
    .map((member) => move(member, "sign", ` --proposal ${proposal.number}`));
  return [first, ...rest];
}
