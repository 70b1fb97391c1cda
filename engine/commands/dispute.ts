import type { Session } from "../project/session.ts";
import { moreRows } from "../project/text/tasks.ts";
import { maskText } from "../system/secrets/mask.ts";
import { type AnyDispute, allDisputes, replayDispute } from "../team/disputes/lookup.ts";
import { decideEscalate, decideOpen, decideRound, MOST_ROUNDS, unknownDispute } from "../team/disputes/rules.ts";
import { decidePropose, decideResolve, decideSign } from "../team/disputes/rulings.ts";
import { describeTribunal, movesOn, questionOn, tribunalOf } from "../team/disputes/tribunal.ts";
import { findInstanceOrRetired } from "../team/roster/names.ts";
import type { TeamState } from "../team/state.ts";
import type { NextStep } from "../team/tasks/next-step.ts";
import type { Decide } from "../team/turn.ts";
import { indent, lines, oneLine, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { requireText } from "./parts/text-input.ts";

type ShownDispute = AnyDispute & { tribunal?: string[]; question?: string; moves: NextStep[] };

function withStanding(state: TeamState, dispute: AnyDispute): ShownDispute {
  if (dispute.status === "resolved") return { ...dispute, moves: [] };
  const tribunal = dispute.status === "escalated" ? tribunalOf(state, dispute) : undefined;
  return { ...dispute, tribunal, question: questionOn(state, dispute.id)?.id, moves: movesOn(state, dispute) };
}

function shown(state: TeamState, id: string): { dispute: ShownDispute } {
  const dispute = replayDispute(state, id);
  if (!dispute) throw unknownDispute(id);
  return { dispute: withStanding(state, dispute) };
}

async function move(session: Session, id: string, decide: Decide): Promise<{ dispute: ShownDispute }> {
  await session.commit(decide);
  return shown(session.state, id);
}

/** The evidence and the rounds are shown only with `whole`. */
function disputeText(dispute: ShownDispute, whole = false): string {
  const { id, status, parties, topic, task, grounds, rounds, proposal, tribunal, moves } = dispute;
  const said = (heading: string, text: string): string => `${heading}:\n${indent(whole ? text : oneLine(text, 300))}`;
  return lines(
    `${id} is ${status}: ${oneLine(topic, whole ? Infinity : 100)}`,
    `${parties.join(" against ")}${task ? `, on ${task}` : ""}; ${rounds.length} of ${MOST_ROUNDS} rounds used.`,
    whole && said(`Evidence of ${parties[0]}`, grounds),
    whole && rounds.map(({ by, text }, at) => said(`Round ${at + 1}, ${by}`, text)),
    tribunal && describeTribunal(tribunal),
    dispute.status === "resolved"
      ? said(`Ruling of ${dispute.ruling.signedBy.join(", ")}`, dispute.ruling.text)
      : proposal && said(`Proposal ${proposal.number}, signed by ${proposal.signedBy.join(", ")}`, proposal.text),
    moves.map(({ command }, at) => `${at === 0 ? "Next" : "Or"}: ${command}`),
  );
}

/** Rulings are recorded with secrets masked, so a typed one is masked before it is compared. */
const asRecorded = async (decision?: string) => decision && maskText(decision);

const brief = ({ dispute }: { dispute: ShownDispute }): string => disputeText(dispute);
const id = () => f.id("D", "the dispute");

command({
  name: "dispute open",
  summary: "Disagree with another instance, on evidence",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["topic"],
  input: () => ({
    against: f.name("the other party"),
    topic: f.title("what you disagree about"),
    evidence: f.text("what supports your side; it is kept as text, and not run"),
    task: f.optional(f.task("the task that it is about")),
  }),
  async run({ against, topic, evidence: grounds, task }, session) {
    const opened = await session.decide((turn) => {
      // A retired reviewer's verdict still stands, so it can still be disputed.
      const other = findInstanceOrRetired(turn.state.roster, against);
      return decideOpen(turn, other, { topic, grounds, task });
    });
    return shown(session.state, opened.id);
  },
  text: brief,
});

command({
  name: "dispute round",
  summary: "Argue your side (parties only); the third round escalates",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id", "text"],
  input: () => ({
    id: id(),
    text: f.optional(f.text("your argument")),
    evidence: f.optional(f.text("what supports it")),
  }),
  run({ id, text, evidence }, session) {
    const hint = `Run \`teamwork dispute round ${id} --by ${session.by} --evidence "<evidence>"\`.`;
    const argument = requireText(lines(text, evidence), "A round's argument and evidence", hint);
    return move(session, id, (turn) => decideRound(turn, id, argument));
  },
  text: brief,
});

command({
  name: "dispute escalate",
  summary: "End the rounds and call the tribunal",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id", "reason"],
  input: () => ({ id: id(), reason: f.optional(f.text("why")) }),
  run: ({ id, reason }, session) => move(session, id, (turn) => decideEscalate(turn, id, reason)),
  text: brief,
});

command({
  name: "dispute propose",
  summary: "Propose and sign a ruling (tribunal only); it voids the signatures on any earlier one",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id", "decision"],
  input: () => ({ id: id(), decision: f.text("the ruling") }),
  async run({ id, decision }, session) {
    const text = await maskText(decision);
    return move(session, id, (turn) => decidePropose(turn, id, text));
  },
  text: brief,
});

command({
  name: "dispute sign",
  summary: "Sign the proposed ruling (tribunal only)",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id"],
  input: () => ({
    id: id(),
    proposal: f.optional(f.whole("the number of the proposal that you read; refused if it has been replaced", 1)),
    decision: f.optional(f.text("its words, in place of its number")),
  }),
  async run({ id, proposal, decision }, session) {
    const meant = { proposal, decision: await asRecorded(decision) };
    return move(session, id, (turn) => decideSign(turn, id, meant));
  },
  text: brief,
});

command({
  name: "dispute resolve",
  summary: "Issue the ruling that the tribunal signed; before escalation, the CEO's own",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id", "decision"],
  input: () => ({ id: id(), decision: f.optional(f.text("the CEO's ruling on a dispute that is not escalated")) }),
  async run({ id, decision }, session) {
    const text = await asRecorded(decision);
    return move(session, id, (turn) => decideResolve(turn, id, text));
  },
  text: brief,
});

command({
  name: "dispute show",
  summary: "Show a dispute's evidence, rounds, tribunal and next move",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["id"],
  input: () => ({ id: id() }),
  run: ({ id }, { state }) => shown(state, id),
  text: ({ dispute }) => disputeText(dispute, true),
});

command({
  name: "dispute list",
  summary: "List the disputes that wait for a ruling",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ all: f.flag("add the resolved ones, the latest first"), limit: f.limit() }),
  run({ all, limit }, { state }) {
    const disputes = all ? allDisputes(state) : Object.values(state.disputes);
    return { disputes: f.paged(disputes, limit).map((each) => withStanding(state, each)), total: disputes.length };
  },
  text: ({ disputes, total }, { all }) =>
    lines(
      table(disputes.map(({ id, status, parties, topic }) => [id, status, parties.join(" v "), oneLine(topic, 80)])),
      moreRows(disputes.length, total),
    ) || (all ? "No dispute yet." : "No dispute is open."),
});
