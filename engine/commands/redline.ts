import { badInput } from "../failure.ts";
import { isOnlyAName } from "../team/messages/address.ts";
import { decideCloseRedLine, decideRedLine } from "../team/person/redlines.ts";
import type { RedLine } from "../team/person/state.ts";
import { closeCommand } from "../team/person/stops.ts";
import { findInstance } from "../team/roster/names.ts";
import { lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";

function redLineText(line: RedLine): string {
  const { id, lane, task, text } = line;
  return `${id} stops ${lane}${task ? ` at ${task}` : ""}: ${oneLine(text, 300)}\n  The CEO closes it: ${closeCommand(line)}`;
}

command({
  name: "redline record",
  summary: "Stop a lane at an unsafe, illegal or irreversible step, until the CEO closes the line",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["agent", "text"],
  input: () => ({
    agent: f.optional(f.text("the lane to stop (default: you)")),
    text: f.optional(f.text("the step, and what is wrong with it")),
    reason: f.optional(f.text("the same as --text")),
    task: f.optional(f.task("the task that stops too (default: the one that the lane is working on)")),
  }),
  async run({ agent, text, reason, task }, session) {
    // With only one positional argument, that argument is the text.
    const given = [text, reason].filter(Boolean).join("\n");
    const [named, step] = given ? [agent, given] : [undefined, agent];
    if (!step || (!given && isOnlyAName(step))) {
      const hint = `Run \`teamwork redline record ${step ? `${step} ` : ""}"<the step>"\`.`;
      throw badInput("<text> is required.", hint);
    }
    const { id } = await session.decide((turn) =>
      decideRedLine(turn, named ? findInstance(turn.state.roster, named) : turn.by, step, task),
    );
    return { redline: session.state.redlines[id] as RedLine };
  },
  text: ({ redline }) => redLineText(redline),
});

command({
  name: "redline close",
  summary: "Let a stopped lane go on (CEO only)",
  access: { effect: "records", who: "anyone", from: "box" },
  onBoard: ["id", "reason"],
  args: ["id", "reason"],
  input: () => ({
    id: f.optional(f.title("the red line, or its lane (default: the only one)")),
    reason: f.optional(f.text("what was decided; the lane is told")),
  }),
  async run({ id, reason }, session) {
    return { closed: (await session.decide((turn) => decideCloseRedLine(turn, id, reason))).line };
  },
  text: ({ closed }) => `Closed ${closed.id}, which stopped ${closed.lane}.`,
});

listCommand("redlines", {
  name: "redline list",
  summary: "List the red lines that stand",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, { state }) => ({ redlines: Object.values(state.redlines) }),
  text: ({ redlines }) => lines(redlines.map(redLineText)) || "No red line stands.",
});
