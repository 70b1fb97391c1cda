import { decideBrief } from "../team/briefs/rules.ts";
import { indent, lines } from "../text.ts";
import { command, f } from "./core/command.ts";

command({
  name: "brief add",
  summary: "Record what the user asked for; each brief needs criteria of its own",
  access: { effect: "records", who: "person", from: "mcp" },
  args: ["text"],
  input: () => ({ text: f.text("the user's words") }),
  async run({ text }, session) {
    const tip = await session.base.findTip();
    const [added] = await session.commit((turn) => decideBrief(turn, text, tip?.commit));
    const number = added?.type === "brief.added" ? added.brief : undefined;
    return { brief: session.state.briefs.list.find((each) => each.number === number) };
  },
  text: ({ brief }) =>
    lines(
      `Recorded brief ${brief?.number}.`,
      'Next: teamwork criteria add --text "<what must be true>" --owner <role> --check "<command>"',
    ),
});

command({
  name: "brief list",
  summary: "Show the briefs",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, { state }) => ({ briefs: state.briefs.list }),
  text: ({ briefs }) => lines(briefs.map(({ number, text }) => `Brief ${number}:\n${indent(text)}`)) || "No brief yet.",
});
