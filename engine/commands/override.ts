import { decideClear } from "../team/overrides/rules.ts";
import { lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";

listCommand("overrides", {
  name: "override list",
  summary: "List the uses of --force that hold off STOP",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, { state }) => ({ overrides: Object.values(state.overrides) }),
  text: ({ overrides }) =>
    lines(
      overrides.map(
        ({ id, by, subject, reason, refused }) =>
          `${id} by ${by} on ${subject}: ${oneLine(reason, 200)}\n  It overrode: ${oneLine(refused, 300)}`,
      ),
    ) || "No override is in force.",
});

command({
  name: "override clear",
  summary: "Accept an override, or all of them (CEO only)",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id"],
  input: () => ({
    id: f.optional(f.title("an override's id or its subject, such as a task (default: all)")),
    all: f.flag("clear all (the default)"),
    reason: f.optional(f.text("why it is acceptable")),
  }),
  async run({ id, reason }, session) {
    const events = await session.commit((turn) => decideClear(turn, id?.replace(/^.*[: ](?=T-\d+$)/, ""), reason));
    return { cleared: events.flatMap((event) => (event.type === "override.cleared" ? event.override : [])) };
  },
  text: ({ cleared }) => `Cleared ${cleared.join(", ")}.`,
});
