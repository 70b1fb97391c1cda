import type { Dispute } from "../../team/disputes/state.ts";
import { describeTribunal, movesOn, tribunalOf } from "../../team/disputes/tribunal.ts";
import { messagesNumbered } from "../../team/messages/inbox.ts";
import type { TeamState } from "../../team/state.ts";
import { count } from "../../text.ts";
import { agentFolder } from "../paths.ts";
import { inline, markdownTable, page } from "./syntax.ts";
import { onEvents, type View } from "./view.ts";

const LATEST_MESSAGES = 10;
const WIDTH = 500;

/** A view has no clock, so it counts delayed messages and shows none of them. */
export function inboxView(instance: string): View {
  return {
    path: `${agentFolder(instance)}/Inbox.md`,
    touchedBy: (event) =>
      event.type === "message.sent"
        ? event.to.includes(instance)
        : event.type === "message.read" && event.instance === instance,
    render({ state }) {
      const { unread = [], delayed = [] } = state.messages.inboxes[instance] ?? {};
      const latest = [...messagesNumbered(state, instance, unread.slice(-LATEST_MESSAGES))]
        .flat()
        .filter(({ dueAt }) => dueAt === undefined);
      const [firstDue] = delayed.map(({ dueAt }) => dueAt).sort();
      return page(
        `Inbox of ${instance}`,
        `${count(unread.length, "unread message")}${unread.length > latest.length ? `; the latest ${latest.length} are below` : ""}.`,
        latest.map(({ at, from, text }) => `- ${at.slice(0, 19)}Z, ${from}: ${inline(text, WIDTH)}`).join("\n"),
        firstDue && `${count(delayed.length, "delayed message")}, due from ${firstDue}.`,
        `\`teamwork inbox ${instance}\` shows messages whole, and \`--ack\` marks them as read.`,
      );
    },
  };
}

function disputeBlocks(state: TeamState, dispute: Dispute): (string | false | undefined)[] {
  const { id, status, topic, parties, task, grounds, rounds, proposal } = dispute;
  return [
    `## ${id}: ${inline(topic, 200)}`,
    `${parties.join(" against ")}${task ? `, on ${task}` : ""}; ${status}.`,
    [{ by: parties[0], text: grounds }, ...rounds].map(({ by, text }) => `- ${by}: ${inline(text, WIDTH)}`).join("\n"),
    status === "escalated" && describeTribunal(tribunalOf(state, dispute)),
    proposal &&
      `Proposal ${proposal.number}, signed by ${proposal.signedBy.join(", ")}: ${inline(proposal.text, WIDTH)}`,
    `Next: \`${movesOn(state, dispute)[0].command}\``,
  ];
}

export const disputesView: View = {
  path: "Disputes.md",
  touchedBy: onEvents("dispute.", "redline.", "question.", "instance.", "review.ruled"),
  render({ state }) {
    const open = Object.values(state.disputes);
    return page(
      "Disputes",
      `${count(open.length, "dispute")} open. \`teamwork decision list\` has the rulings.`,
      ...open.flatMap((dispute) => disputeBlocks(state, dispute)),
      "## Red lines",
      markdownTable(
        ["Id", "Lane", "Task", "Step"],
        Object.values(state.redlines).map(({ id, lane, task = "", text }) => [id, lane, task, inline(text, WIDTH)]),
        "None.",
      ),
      "## Questions for the person",
      markdownTable(
        ["Id", "Question", "Options", "Recommended"],
        Object.values(state.questions).map(({ id, text, options = [], recommend = "" }) => [
          id,
          ...[text, options.join("; "), recommend].map((cell) => inline(cell, WIDTH)),
        ]),
        "None.",
      ),
    );
  },
};
