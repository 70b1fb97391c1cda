import { moreRows } from "../project/text/tasks.ts";
import { type Decision, decideDecision, decisionsOf } from "../team/disputes/decisions.ts";
import { lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";

command({
  name: "decision add",
  summary: "Record a decision that others must be able to find",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["text"],
  input: () => ({
    text: f.text("what was decided"),
    reason: f.optional(f.text("why")),
    task: f.optional(f.task("the task that it is about")),
  }),
  async run({ text, reason, task }, session) {
    const { id } = await session.decide((turn) => decideDecision(turn, { text, reason, task }));
    return { decision: decisionsOf(session.state).findLast((each) => each.id === id) };
  },
  text: ({ decision }) => `Recorded ${decision?.id}.`,
});

function decisionText({ id, at, by, signedBy = [by], relayed, task, topic, text, reason }: Decision): string {
  const who = `${signedBy.join(", ")}${relayed ? " (relayed)" : ""}`;
  return lines(
    `${id} ${at.slice(0, 10)} ${who}${task ? ` on ${task}` : ""}: ${oneLine(text, 300)}`,
    topic && `  The dispute: ${oneLine(topic, 200)}`,
    reason && `  Why: ${oneLine(reason, 200)}`,
  );
}

command({
  name: "decision list",
  summary: "List the latest decisions and rulings, oldest first",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ limit: f.limit() }),
  run({ limit }, { state }) {
    const decisions = decisionsOf(state);
    return { decisions: f.paged(decisions.toReversed(), limit).reverse(), total: decisions.length };
  },
  text: ({ decisions, total }) =>
    lines(moreRows(decisions.length, total), decisions.map(decisionText)) || "No decision yet.",
});
