import { packetNow, workFor } from "../agents/packets/next.ts";
import { nothingToDo } from "../failure.ts";
import { command, f } from "./core/command.ts";
import { instanceMeant } from "./core/execute.ts";

command({
  name: "packet",
  summary:
    "Print what a supervisor would give this instance now: charter, sandbox, memory, assignment and finishing commands",
  access: { effect: "reads", who: "anyone", from: "box" },
  showsMail: true,
  args: ["agent"],
  input: () => ({ agent: f.optional(f.name("the instance (default: whoever acts)")) }),
  async run({ agent: name }, session) {
    const agent = instanceMeant(session, name);
    const chosen = await workFor(session, agent);
    if (!chosen) throw nothingToDo("nothing-to-do", `There is nothing for ${agent} to do now.`, "Run `teamwork loop`.");
    const packet = await packetNow(session, chosen);
    return { agent, work: chosen.work, task: chosen.task ?? null, packet };
  },
  text: ({ packet }) => packet.trimEnd(),
});
