import type { Session } from "../project/session.ts";
import { expandHome } from "../system/files/home.ts";
import { briefingOf, briefingText } from "../team/memory/briefing.ts";
import { findInstance } from "../team/roster/names.ts";
import { command, f } from "./core/command.ts";

export const agent = () => f.optional(f.name("the instance (default: whoever acts)"));

export function instanceMeant(session: Session, name: string | undefined): string {
  return name === undefined ? session.by : findInstance(session.state.roster, name);
}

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
