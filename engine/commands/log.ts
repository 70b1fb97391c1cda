import { badInput } from "../failure.ts";
import { agentFolder } from "../project/paths.ts";
import { command, f } from "./core/command.ts";
import { actingAs, textOrInput } from "./parts/text-input.ts";

command({
  name: "log",
  summary: "Add to the WorkLog.md of whoever acts",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["agent", "text"],
  input: () => ({
    agent: f.optional(f.piped("the instance that logs it; may be left out")),
    text: f.optional(f.piped("what happened, or - for standard input")),
  }),
  async run({ agent: first, text: second }, session) {
    const [given, doer] = second === undefined ? [first] : [second, first];
    if (given === undefined) throw badInput("No text was given.", 'Run `teamwork log "<text>"`.');
    const text = textOrInput(session, given);
    const author = actingAs(session, doer);
    await author.commit(({ by }) => [{ type: "work.logged", instance: by, text }]);
    return { agent: author.by, log: `${session.team.paths.tree}/${agentFolder(author.by)}/WorkLog.md` };
  },
  text: ({ agent: instance }) => `Added to the work log of ${instance}.`,
});
