import { badInput } from "../failure.ts";
import { moreRows } from "../project/text/tasks.ts";
import { HANDOFF_BYTES } from "../team/memory/briefing.ts";
import { clip } from "../team/memory/budget.ts";
import { journalOf } from "../team/memory/lookup.ts";
import { decideHandoff } from "../team/memory/rules.ts";
import { MemorySubject } from "../team/memory/state.ts";
import { findInstanceOrRetired } from "../team/roster/names.ts";
import { indent, lines, printable } from "../text.ts";
import { command, f } from "./core/command.ts";
import { instanceMeant } from "./core/execute.ts";
import { agent } from "./load.ts";
import { textOrInput } from "./parts/text-input.ts";

command({
  name: "handoff save",
  summary: "Replace an instance's resume note: focus, open loops, what is verified and what only written, monitors",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["agent", "text"],
  doer: "agent",
  input: () => ({ agent: agent(), text: f.optional(f.piped("the note; standard input where it is left out", true)) }),
  async run({ agent: name, text: given }, session) {
    const instance = instanceMeant(session, name);
    if (given === undefined && !session.caller.box && (await import("node:tty")).isatty(0))
      throw badInput("No note was given.", `Run \`teamwork handoff save ${instance} "<note>"\`.`);
    const text = textOrInput(session, given ?? "-");
    await session.commit((turn) => decideHandoff(turn, instance, text));
    return { agent: instance, fits: clip(text, HANDOFF_BYTES) === printable(text) };
  },
  text: ({ agent: instance, fits }) =>
    lines(
      `Saved the hand-off of ${instance}.`,
      !fits && `It is longer than one screen, so \`load\` shows only about its first ${HANDOFF_BYTES} bytes.`,
    ),
});

command({
  name: "handoff show",
  summary: "Show an instance's resume note, or its earlier ones too",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["agent"],
  input: () => ({
    agent: agent(),
    all: f.flag("add the earlier notes, newest first"),
    limit: f.optional(f.whole("the most notes to show; 0 shows all (default 1, or 10 with --all)")),
  }),
  run({ agent: name, all, limit = all ? 10 : 1 }, session) {
    const instance = name === undefined ? session.by : findInstanceOrRetired(session.state.roster, name);
    const saved = journalOf(session.state.past(MemorySubject.handoffs), instance).reverse();
    return { agent: instance, handoffs: f.paged(saved, limit), total: saved.length };
  },
  text: ({ agent: instance, handoffs, total }) =>
    lines(
      total === 0 &&
        `${instance} has no hand-off. To save one, ${instance} runs \`teamwork handoff save ${instance} "<note>"\`.`,
      handoffs.map(({ at, by, text }) => `Saved ${at} by ${by}:\n${indent(text)}`),
      moreRows(handoffs.length, total),
    ),
});
