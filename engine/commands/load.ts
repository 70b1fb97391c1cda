import { expandHome } from "../system/files/home.ts";
import { briefingOf, briefingText } from "../team/memory/briefing.ts";
import { command, f } from "./core/command.ts";
import { instanceMeant } from "./core/execute.ts";

export const agent = () => f.optional(f.name("the instance (default: whoever acts)"));

command({
  name: "load",
  summary: "Print all that an agent with an empty context needs, in at most 8 kB",
  access: { effect: "reads", who: "anyone", from: "box" },
  mcpTool: "plain",
  showsMail: true,
  joins: () => true,
  args: ["agent"],
  input: () => ({ agent: agent() }),
  run: ({ agent: name }, session) => briefingOf(session.turn(), instanceMeant(session, name), expandHome),
  text: briefingText,
});
