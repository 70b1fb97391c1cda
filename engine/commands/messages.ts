import { cannotAnswer } from "../failure.ts";
import { everyoneElse, isOnlyAName, recipientsOf } from "../team/messages/address.ts";
import { decideRead, decideSend, type Message, receivedBy, unreadOf } from "../team/messages/inbox.ts";
import { findInstance } from "../team/roster/names.ts";
import { count, indent, lines, some } from "../text.ts";
import { command } from "./core/command.ts";
import * as f from "./core/fields.ts";
import { splitCommas } from "./core/signature.ts";
import { requireText, textIn } from "./parts/text-input.ts";

const YEAR_SECONDS = 366 * 24 * 3600;

const USAGE = 'Run `teamwork send <instance|role|--all> "<text>"`.';

const send = command({
  name: "send",
  summary: "Send a message to an instance, a role or everyone",
  effect: "writes",
  args: ["to", "text"],
  input: () => ({
    to: f.optional(f.text("an instance or a role; several with commas between")),
    text: f.optional(f.text("the message")),
    all: f.flag("send it to everyone else"),
    file: f.optional(f.file("a text file that holds the message; - is standard input")),
    delay: f.optional(f.whole("seconds before it is delivered", 0, YEAR_SECONDS)),
  }),
  async run({ to = "", text, all, file, delay }, session) {
    const names = all ? [] : splitCommas(to);
    if (all ? to && (text || isOnlyAName(to)) : names.length === 0)
      throw cannotAnswer("bad-input", "Name a recipient or give --all, but not both.", USAGE);
    // After --all, the only bare word is the text.
    const parts = [all ? to || text : text, file && textIn(session.caller, file)];
    const body = requireText(parts.filter(Boolean).join("\n\n"), "The message cannot be sent", USAGE);
    const { events: _, ...sent } = await session.decide((turn) => {
      const recipients = all ? everyoneElse(turn) : [...new Set(names.flatMap((name) => recipientsOf(turn, name)))];
      const dueAt = delay ? new Date(turn.now + delay * 1000).toISOString() : undefined;
      return { from: turn.by, to: recipients, dueAt, events: decideSend(turn, recipients, body, dueAt) };
    });
    return { sent };
  },
  text: ({ sent: { to, dueAt } }) => `Sent to ${some(to, 20)}${dueAt ? `; it arrives at ${dueAt}` : ""}.`,
});

function messageText({ from, at, dueAt = at, text }: Message): string {
  return `From ${from}, ${dueAt.slice(0, 19)}Z:\n${indent(text)}`;
}

const inbox = command({
  name: "inbox",
  summary: "Show unread messages, oldest first",
  effect: "writes",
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
    const instance = typed === undefined ? session.by : findInstance(state.roster, typed);
    if (ack && all) throw cannotAnswer("bad-input", "--ack is for unread messages only.", "Give --ack or --all.");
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

export const commands = [send, inbox];
