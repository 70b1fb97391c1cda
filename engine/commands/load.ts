import { cannotAnswer } from "../failure.ts";
import { agentFolder } from "../project/paths.ts";
import type { Session } from "../project/session.ts";
import { expandHome } from "../system/files/home.ts";
import { briefingOf, briefingText, HANDOFF_BYTES } from "../team/memory/briefing.ts";
import { clip } from "../team/memory/budget.ts";
import { journalOf } from "../team/memory/lookup.ts";
import { decideHandoff } from "../team/memory/rules.ts";
import { MemorySubject } from "../team/memory/state.ts";
import { findInstance } from "../team/roster/names.ts";
import { indent, lines, printable } from "../text.ts";
import { command } from "./core/command.ts";
import * as f from "./core/fields.ts";
import { actingAs, textOrInput } from "./parts/memory-input.ts";

const agent = () => f.optional(f.name("the instance (default: whoever acts)"));

function instanceMeant(session: Session, name: string | undefined): string {
  return name === undefined ? session.by : findInstance(session.state.roster, name);
}

const load = command({
  name: "load",
  summary: "Print all that an agent with an empty context needs, in at most 8 kB",
  effect: "reads",
  args: ["agent"],
  input: () => ({ agent: agent() }),
  run: ({ agent: name }, session) => briefingOf(session.turn(), instanceMeant(session, name), expandHome),
  text: briefingText,
});

const save = command({
  name: "handoff save",
  summary: "Replace an instance's resume note: focus, open loops, what is verified and what only written, monitors",
  effect: "writes",
  args: ["agent", "text"],
  doer: "agent",
  input: () => ({ agent: agent(), text: f.optional(f.piped("the note; standard input where it is left out", true)) }),
  async run({ agent: name, text: given }, session) {
    const instance = instanceMeant(session, name);
    if (given === undefined && !session.caller.box && (await import("node:tty")).isatty(0))
      throw cannotAnswer("bad-input", "No note was given.", `Run \`teamwork handoff save ${instance} "<note>"\`.`);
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

const show = command({
  name: "handoff show",
  summary: "Show an instance's resume note, or its earlier ones too",
  effect: "reads",
  args: ["agent"],
  input: () => ({
    agent: agent(),
    all: f.flag("add the earlier notes, newest first"),
    limit: f.optional(f.whole("the most notes to show; 0 shows all (default 1, or 10 with --all)")),
  }),
  run({ agent: name, all, limit = all ? 10 : 1 }, session) {
    const retired = session.state.roster.retired.find((each) => each === name?.toLowerCase());
    const instance = retired ?? instanceMeant(session, name);
    const saved = journalOf(session.state.past(MemorySubject.handoffs), instance).reverse();
    return { agent: instance, handoffs: f.paged(saved, limit), total: saved.length };
  },
  text: ({ agent: instance, handoffs, total }) =>
    lines(
      total === 0 && `${instance} has no hand-off. Save one with \`teamwork handoff save ${instance} "<note>"\`.`,
      handoffs.map(({ at, by, text }) => `Saved ${at} by ${by}:\n${indent(text)}`),
      total > handoffs.length && `${handoffs.length} of ${total} shown; --limit 0 shows all.`,
    ),
});

const log = command({
  name: "log",
  summary: "Add to the WorkLog.md of whoever acts",
  effect: "writes",
  args: ["agent", "text"],
  input: () => ({
    agent: f.optional(f.piped("the instance that logs it; may be left out")),
    text: f.optional(f.piped("what happened, or - for standard input")),
  }),
  async run({ agent: first, text: second }, session) {
    const [given, doer] = second === undefined ? [first] : [second, first];
    if (given === undefined) throw cannotAnswer("bad-input", "No text was given.", 'Run `teamwork log "<text>"`.');
    const text = textOrInput(session, given);
    const author = actingAs(session, doer);
    await author.commit(({ by }) => [{ type: "work.logged", instance: by, text }]);
    return { agent: author.by, log: `${session.team.paths.tree}/${agentFolder(author.by)}/WorkLog.md` };
  },
  text: ({ agent: instance }) => `Added to the work log of ${instance}.`,
});

export const commands = [load, save, show, log];
