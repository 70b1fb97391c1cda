import { badInput } from "../failure.ts";
import { everyoneElse, isOnlyAName, recipientsOf } from "../team/messages/address.ts";
import { decideSend } from "../team/messages/inbox.ts";
import { some } from "../text.ts";
import { command, f } from "./core/command.ts";
import { splitCommas } from "./core/signature.ts";
import { requireText, textIn } from "./parts/text-input.ts";

const YEAR_SECONDS = 366 * 24 * 3600;

const USAGE = 'Run `teamwork send <instance|role|--all> "<text>"`.';

command({
  name: "send",
  summary: "Send a message to an instance, a role or everyone",
  access: { effect: "records", who: "anyone", from: "box" },
  onBoard: ["to", "text"],
  asPerson: true,
  mcpTool: "plain",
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
      throw badInput("Name a recipient or give --all, but not both.", USAGE);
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
