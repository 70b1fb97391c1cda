import { cannotAnswer } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { idOn } from "../team/memory/cards.ts";
import { replayMemory } from "../team/memory/lookup.ts";
import { searchMemory, termsOf } from "../team/memory/recall.ts";
import {
  DEFAULT_IMPORTANCE,
  decideForget,
  decideRemember,
  MOST_IMPORTANCE,
  requireMayEdit,
} from "../team/memory/rules.ts";
import type { Memory, Scope } from "../team/memory/state.ts";
import { findInstance, findRole, isStaffed } from "../team/roster/names.ts";
import { roleOf } from "../team/roster/roles.ts";
import type { Roster } from "../team/roster/state.ts";
import { count, indent, lines, oneLine } from "../text.ts";
import { command, type InputOf } from "./core/command.ts";
import * as f from "./core/fields.ts";
import { actingAs, textOrInput } from "./parts/memory-input.ts";

const RECALLED = 10;
const TIER_NAMES = { short: "short-term memory", long: "long-term memory", global: "memory", archive: "archive" };

function entryFields() {
  return {
    text: f.piped("what to remember, or - for standard input"),
    key: f.optional(f.title("a name of your own; the same key replaces the text")),
    importance: f.optional(
      f.whole(
        `0 to ${MOST_IMPORTANCE}; the least moves down first (default ${DEFAULT_IMPORTANCE})`,
        0,
        MOST_IMPORTANCE,
      ),
    ),
    tags: f.optional(f.list(f.title(""), "further words to find it by", "tags")),
    pin: f.flag("never move it down"),
    unpin: f.flag("let a pinned entry move down again"),
    src: f.optional(f.title("where it came from, such as a file, a task or a URL")),
    rev: f.optional(f.title("the commit or version that it was true of")),
  };
}

/** `global`, or a staffed role given as itself or as one of its instances. */
function findScope(roster: Roster, name: string): Scope {
  if (name.toLowerCase() === "global") return "global";
  const role = findRole(roster, name);
  return isStaffed(roster, role) ? role : roleOf(findInstance(roster, name));
}

async function save(session: Session, scope: Scope, input: InputOf<ReturnType<typeof entryFields>>) {
  const { pin, unpin, ...given } = input;
  if (pin && unpin) throw cannotAnswer("bad-input", "--pin and --unpin were both given.", "Leave one out.");
  const text = textOrInput(session, given.text);
  const { id, replaced, events } = await session.decide((turn) => {
    requireMayEdit(turn, scope);
    return decideRemember(turn, scope, { ...given, text, pinned: unpin ? false : pin });
  });
  return { memory: replayMemory(session.state, id) as Memory, replaced, moved: events.length - 1 };
}

function placeOf({ scope, tier }: Memory): string {
  return `${scope} ${TIER_NAMES[tier]}`;
}

function savedText({ memory, replaced, moved }: Awaited<ReturnType<typeof save>>): string {
  const room = moved > 0 ? `; ${count(moved, "entry", "entries")} moved down` : "";
  return `${memory.id} ${replaced ? "replaced" : "saved"} in ${placeOf(memory)}${room}.`;
}

const remember = command({
  name: "remember",
  summary: "Add to the memory of an instance's role",
  effect: "writes",
  args: ["agent", "text"],
  doer: "agent",
  input: () => ({ agent: f.name("the instance that remembers"), ...entryFields() }),
  run: ({ agent, ...given }, session) => save(session, findScope(session.state.roster, agent), given),
  text: savedText,
});

const global = command({
  name: "global",
  summary: "Add to the whole team's memory (CEO only)",
  effect: "writes",
  args: ["text"],
  input: entryFields,
  run: (given, session) => save(session, "global", given),
  text: savedText,
});

function recalledText(entry: Memory, whole: boolean): string {
  const { id, key, pinned, author, at, src, rev, text } = entry;
  const facts = [placeOf(entry), key && `key ${key}`, pinned && "pinned", author, at.slice(0, 10), src, rev];
  const heading = `${id} (${oneLine(facts.filter(Boolean).join(", "), 200)})`;
  return `${heading}\n${indent(whole ? text : oneLine(text.slice(0, 2000), 400))}`;
}

const recall = command({
  name: "recall",
  summary: "Search every tier of every role's memory, best match first",
  effect: "reads",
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
    if (terms.length === 0) throw cannotAnswer("bad-input", "No word was given.", 'Run `teamwork recall "<words>"`.');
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
      total > memories.length && `${memories.length} of ${total} shown; --limit 0 shows all.`,
    );
  },
});

const forget = command({
  name: "forget",
  summary: "Remove an entry from every tier; the ledger keeps its records",
  effect: "writes",
  args: ["agent", "key"],
  input: () => ({
    agent: f.optional(f.title("whose memory: an instance, a role or global; may be left out")),
    key: f.optional(f.title("the entry's key or id")),
  }),
  async run({ agent, key }, session) {
    const [name, owner] = key === undefined ? [agent] : [key, agent];
    if (name === undefined)
      throw cannotAnswer("bad-input", "No entry was named.", "Run `teamwork forget <id or key>`.");
    const scope = owner === undefined ? undefined : findScope(session.state.roster, owner);
    const doer = owner?.toLowerCase() === scope ? undefined : owner;
    const { events } = await actingAs(session, doer).decide((turn) => ({ events: decideForget(turn, name, scope) }));
    return { forgotten: events[0]?.memory };
  },
  text: ({ forgotten }) => `${forgotten} is forgotten.`,
});

export const commands = [remember, global, recall, forget];
