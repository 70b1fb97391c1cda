import { badInput } from "../failure.ts";
import { moreRows } from "../project/text/tasks.ts";
import { idOn } from "../team/memory/cards.ts";
import { replayMemory } from "../team/memory/lookup.ts";
import { searchMemory, termsOf } from "../team/memory/recall.ts";
import type { Memory } from "../team/memory/state.ts";
import { roleOf } from "../team/roster/roles.ts";
import { indent, lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { findScope, tierNameOf } from "./remember.ts";

const RECALLED = 10;

function recalledText(entry: Memory, whole: boolean): string {
  const { id, key, pinned, author, at, src, rev, text } = entry;
  const facts = [tierNameOf(entry), key && `key ${key}`, pinned && "pinned", author, at.slice(0, 10), src, rev];
  const heading = `${id} (${oneLine(facts.filter(Boolean).join(", "), 200)})`;
  return `${heading}\n${indent(whole ? text : oneLine(text.slice(0, 2000), 400))}`;
}

command({
  name: "recall",
  summary: "Search every tier of every role's memory, best match first",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["words"],
  input: () => ({
    words: f.repeated(f.text(""), "what to look for; an entry's id shows that entry in full"),
    role: f.optional(f.name("only this role's memory, and global memory")),
    agent: f.optional(f.name("the same as --role")),
    limit: f.optional(f.whole(`the most entries to show; 0 shows all (default ${RECALLED})`)),
  }),
  run({ words, role, agent, limit = RECALLED }, session) {
    const { state } = session;
    const terms = termsOf(words.join(" "));
    if (terms.length === 0) throw badInput("No word was given.", 'Run `teamwork recall "<words>"`.');
    const name = role ?? agent;
    const only = name === undefined ? undefined : findScope(state.roster, name);
    const found = searchMemory(state, terms, only ?? roleOf(session.by), only !== undefined);
    return {
      memories: f.paged(found, limit).flatMap((card) => replayMemory(state, idOn(card)) ?? []),
      total: found.length,
    };
  },
  text: ({ memories, total }, { words }) => {
    if (total === 0) return "No memory matches.";
    const terms = termsOf(words.join(" "));
    return lines(
      memories.map((entry) => recalledText(entry, terms.includes(entry.id.toLowerCase()))),
      moreRows(memories.length, total),
    );
  },
});
