import { decideEscalation } from "../team/messages/address.ts";
import { command, f } from "./core/command.ts";

command({
  name: "escalate",
  summary: "Raise something with your manager",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["text"],
  input: () => ({ text: f.text("what you need"), task: f.optional(f.task("the task that it is about")) }),
  async run({ text, task }, session) {
    const { to } = await session.decide((turn) => decideEscalation(turn, text, task));
    return { from: session.by, to };
  },
  text: ({ from, to }) => `Escalated to ${to}. A reply will come to: teamwork inbox ${from}`,
});
