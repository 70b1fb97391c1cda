import { cannotAnswer, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { decideTell } from "../messages/inbox.ts";
import { putQuestion } from "../person/questions.ts";
import type { TeamState } from "../state.ts";
import { findTask } from "../tasks/lookup.ts";
import type { Created, Turn } from "../turn.ts";
import type { Dispute, DisputeTerms, Ruling } from "./state.ts";
import { describeTribunal, isParty, movesOn, questionOn, tribunalOf } from "./tribunal.ts";

export const MOST_ROUNDS = 3;

export function unknownDispute(id: string): Error {
  return cannotAnswer("unknown-dispute", `There is no dispute ${id}.`, "Run `teamwork dispute list --all`.");
}

export function findDispute(state: TeamState, id: string): Dispute {
  const dispute = state.disputes[id];
  if (dispute) return dispute;
  if (state.past(id).length === 0) throw unknownDispute(id);
  throw refusal("dispute-resolved", `${id} is resolved.`, `Run \`teamwork dispute show ${id}\` for its ruling.`);
}

/** A refusal whose hint is the move that the dispute waits for. */
export function notYourMove(state: TeamState, dispute: Dispute, code: string, message: string): Error {
  const [{ lane, command }] = movesOn(state, dispute);
  return refusal(code, message, `The next move is for ${lane}: \`${command}\`.`);
}

export function opening(turn: Turn, terms: DisputeTerms): Created {
  const id = nextId(turn.state.ids, "D");
  const news = `Dispute ${id} is open between ${terms.parties.join(" and ")}: ${oneLine(terms.topic, 200)}\nRead it: teamwork dispute show ${id}`;
  return {
    id,
    events: [{ type: "dispute.opened", dispute: id, ...terms }, ...decideTell(turn, [...terms.parties, "ceo"], news)],
  };
}

export function decideOpen(turn: Turn, against: string, terms: Omit<DisputeTerms, "parties">): Created {
  const { state, by } = turn;
  if (against === by) {
    const hint = "Name yourself with --by, and the other party with --against.";
    throw refusal("own-dispute", `${by} cannot open a dispute against itself.`, hint);
  }
  if (terms.task) findTask(state, terms.task);
  const same = Object.values(state.disputes).find(
    (each) => isParty(each, by) && isParty(each, against) && each.task === terms.task && each.topic === terms.topic,
  );
  if (same) throw notYourMove(state, same, "dispute-open", `${same.id} is already open on that topic.`);
  return opening(turn, { parties: [by, against], ...terms });
}

export function decideRound(turn: Turn, id: string, text: string): TeamEvent[] {
  const { state, by } = turn;
  const dispute = findDispute(state, id);
  if (!isParty(dispute, by))
    throw notYourMove(state, dispute, "not-a-party", `Only ${dispute.parties.join(" and ")} use the rounds of ${id}.`);
  if (dispute.status === "escalated")
    throw notYourMove(state, dispute, "dispute-escalated", `${id} is escalated, so its rounds are over.`);
  const round = dispute.rounds.length + 1;
  const argued: TeamEvent = { type: "dispute.argued", dispute: id, text };
  if (round >= MOST_ROUNDS) return [argued, ...escalation(turn, dispute, `${MOST_ROUNDS} rounds did not settle it`)];
  return [argued, ...decideTell(turn, dispute.parties, `Dispute ${id}, round ${round} of ${MOST_ROUNDS}: ${text}`)];
}

/** Escalating again does nothing, unless the whole tribunal has retired: then the person is asked. */
export function decideEscalate(turn: Turn, id: string, reason?: string): TeamEvent[] {
  const { state, by } = turn;
  const dispute = findDispute(state, id);
  if (!isParty(dispute, by) && by !== "ceo")
    throw notYourMove(state, dispute, "not-a-party", `Only a party or the CEO escalates ${id}.`);
  const inHand = dispute.status === "escalated" && (tribunalOf(state, dispute).length > 0 || questionOn(state, id));
  return inHand ? [] : escalation(turn, dispute, reason);
}

function escalation(turn: Turn, dispute: Dispute, reason: string | undefined): TeamEvent[] {
  const { id, parties, topic } = dispute;
  const tribunal = tribunalOf(turn.state, dispute);
  const read = `Read it: teamwork dispute show ${id}`;
  const text = `Rule on the dispute ${id} between ${parties.join(" and ")}: ${oneLine(topic, 200)}\n${read}`;
  return [
    { type: "dispute.escalated", dispute: id, tribunal, reason },
    ...(tribunal.length === 0 ? putQuestion(turn, { text, dispute: id }).events : []),
    ...decideTell(
      turn,
      [...parties, ...tribunal],
      `Dispute ${id} is escalated. ${describeTribunal(tribunal)}\n${read}`,
    ),
  ];
}

/** Closes a dispute and tells those that it concerns. Checks no right. */
export function ruling(
  turn: Turn,
  dispute: Dispute,
  ruled: Pick<Ruling, "text" | "signedBy" | "relayed">,
): TeamEvent[] {
  const { id, topic, parties, task } = dispute;
  const holder = task && turn.state.tasks.get(task)?.owner;
  const news = `Ruling on ${id} (${oneLine(topic, 200)}) by ${ruled.signedBy.join(", ")}: ${ruled.text}`;
  return [
    { type: "dispute.resolved", dispute: id, topic, parties, task, ...ruled },
    ...decideTell(turn, [...parties, holder], news),
  ];
}
