import { cannotAnswer, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { decideTell } from "../messages/inbox.ts";
import type { Turn } from "../turn.ts";
import { findDispute, notYourMove, ruling } from "./rules.ts";
import type { Dispute, ProposedRuling } from "./state.ts";
import { describeTribunal, isParty, questionOn, tribunalOf } from "./tribunal.ts";

/** The proposal that the caller means, by its number or its words. */
interface NamedProposal {
  proposal?: number;
  decision?: string;
}

function requireImpartial({ state, by }: Turn, dispute: Dispute): void {
  const message = `${by} is a party to ${dispute.id}, and a party never rules.`;
  if (isParty(dispute, by)) throw notYourMove(state, dispute, "party-cannot-rule", message);
}

/** The tribunal, of which the caller must be a member. */
function requireSeat(turn: Turn, dispute: Dispute): string[] {
  const { state, by } = turn;
  requireImpartial(turn, dispute);
  if (dispute.status === "open")
    throw notYourMove(state, dispute, "not-escalated", `${dispute.id} is not escalated, so it has no tribunal yet.`);
  const members = tribunalOf(state, dispute);
  if (members.includes(by)) return members;
  const message = `${by} does not rule on ${dispute.id}. ${describeTribunal(members)}`;
  throw notYourMove(state, dispute, "not-on-tribunal", message);
}

function requireProposal({ state }: Turn, dispute: Dispute, meant: NamedProposal): ProposedRuling {
  const { id, proposal } = dispute;
  if (!proposal) throw notYourMove(state, dispute, "no-proposal", `No ruling on ${id} has been proposed.`);
  const { number, text } = proposal;
  if ((meant.proposal ?? number) === number && (meant.decision ?? text) === text) return proposal;
  const message = `That is not the ruling now proposed for ${id}. Proposal ${number} says: ${oneLine(text, 300)}`;
  throw refusal("other-proposal", message, `Read it first: \`teamwork dispute show ${id}\`.`);
}

/** A proposal carries its proposer's signature, and voids every signature on the one before. */
export function decidePropose(turn: Turn, id: string, text: string): TeamEvent[] {
  const dispute = findDispute(turn.state, id);
  const members = requireSeat(turn, dispute);
  if (dispute.proposal?.text === text) return decideSign(turn, id, {});
  const proposal = (dispute.proposal?.number ?? 0) + 1;
  const news = `Proposal ${proposal} on the dispute ${id}: ${text}\nTo agree: teamwork dispute sign ${id} --proposal ${proposal} --by <you>`;
  return [{ type: "dispute.proposed", dispute: id, proposal, text }, ...decideTell(turn, members, news)];
}

export function decideSign(turn: Turn, id: string, meant: NamedProposal): TeamEvent[] {
  const dispute = findDispute(turn.state, id);
  requireSeat(turn, dispute);
  const { number, signedBy } = requireProposal(turn, dispute, meant);
  return signedBy.includes(turn.by) ? [] : [{ type: "dispute.signed", dispute: id, proposal: number }];
}

export function decideResolve(turn: Turn, id: string, decision?: string): TeamEvent[] {
  const { state } = turn;
  const dispute = findDispute(state, id);
  if (dispute.status === "open") return settle(turn, dispute, decision);
  const members = requireSeat(turn, dispute);
  const { text, signedBy } = requireProposal(turn, dispute, { decision });
  const missing = members.filter((member) => !signedBy.includes(member));
  if (missing.length > 0)
    throw notYourMove(state, dispute, "unsigned", `The ruling on ${id} lacks the signature of ${missing.join(", ")}.`);
  const events = ruling(turn, dispute, { text, signedBy: members });
  // The person was asked while the tribunal was empty, and it has been staffed since.
  const question = questionOn(state, id)?.id;
  return question ? [...events, { type: "question.withdrawn", question, reason: "The tribunal ruled." }] : events;
}

function settle(turn: Turn, dispute: Dispute, text: string | undefined): TeamEvent[] {
  const { state, by } = turn;
  const { id } = dispute;
  requireImpartial(turn, dispute);
  if (by !== "ceo")
    throw notYourMove(state, dispute, "not-permitted", `Only the CEO settles ${id} before it is escalated.`);
  if (text !== undefined) return ruling(turn, dispute, { text, signedBy: [by] });
  const hint = `Run \`teamwork dispute resolve ${id} --by ceo --decision "<ruling>"\`.`;
  throw cannotAnswer("decision-needed", `Settling ${id} needs a ruling.`, hint);
}
