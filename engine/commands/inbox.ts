import { badInput } from "../failure.ts";
import { decideRead, type Message, receivedBy, unreadOf } from "../team/messages/inbox.ts";
import { count, indent, lines } from "../text.ts";
import { command, f } from "./core/command.ts";
import { instanceMeant } from "./core/execute.ts";

function messageText({ from, at, dueAt = at, text }: Message): string {
  return `From ${from}, ${dueAt.slice(0, 19)}Z:\n${indent(text)}`;
}

command({
  name: "inbox",
  summary: "Show unread messages, oldest first",
  access: { effect: "records", who: "anyone", from: "box" },
  mcpTool: "plain",
  showsMail: true,
  args: ["instance"],
  doer: "instance",
  input: () => ({
    instance: f.optional(f.name("whose inbox (default: yours)")),
    ack: f.flag("mark as read the messages that this call shows"),
    all: f.flag("show the latest messages, read or not"),
    limit: f.limit(),
  }),
  async run({ instance: typed, ack, all, limit }, session) {
    const { state } = session;
    const instance = instanceMeant(session, typed);
    if (ack && all) throw badInput("--ack is for unread messages only.", "Give --ack or --all.");
    if (ack) {
      const { events: _, ...page } = await session.decide((turn) => decideRead(turn, instance, limit));
      return { instance, ...page, unread: page.total - page.messages.length };
    }
    const now = session.team.store.now();
    const page = unreadOf(state, instance, now, all ? 1 : limit);
    const messages = all ? receivedBy(state, instance, now, limit) : page.messages;
    return { instance, ...page, messages, unread: page.total };
  },
  text({ instance, total, messages, unread, delayed, nextDueAt }, { ack, all }) {
    const next = `teamwork inbox ${instance} --ack`;
    const shown = messages.length;
    const footer = ack
      ? `Marked ${shown} as read${unread > 0 ? `; ${unread} more: ${next}` : "."}`
      : `${all || shown === total ? "" : `${shown} of `}${total} unread. To mark ${shown < total ? "a page" : "them"} as read: ${next}`;
    return lines(
      messages.map(messageText),
      total === 0 ? `No unread messages for ${instance}.` : footer,
      delayed > 0 && `${count(delayed, "delayed message")}; the first arrives at ${nextDueAt}.`,
    );
  },
});
