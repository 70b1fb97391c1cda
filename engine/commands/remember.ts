import { badInput } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { replayMemory } from "../team/memory/lookup.ts";
import { DEFAULT_IMPORTANCE, decideRemember, MOST_IMPORTANCE, requireMayEdit } from "../team/memory/rules.ts";
import type { Memory, MemoryScope } from "../team/memory/state.ts";
import { findInstance, findRole, isStaffed } from "../team/roster/names.ts";
import { roleOf } from "../team/roster/roles.ts";
import type { Roster } from "../team/roster/state.ts";
import { count } from "../text.ts";
import { command, f, type InputOf } from "./core/command.ts";
import { textOrInput } from "./parts/text-input.ts";

const TIER_NAMES = { short: "short-term memory", long: "long-term memory", global: "memory", archive: "archive" };

export function entryFields() {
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
export function findScope(roster: Roster, name: string): MemoryScope {
  if (name.toLowerCase() === "global") return "global";
  const role = findRole(roster, name);
  return isStaffed(roster, role) ? role : roleOf(findInstance(roster, name));
}

export async function save(session: Session, scope: MemoryScope, input: InputOf<ReturnType<typeof entryFields>>) {
  const { pin, unpin, ...given } = input;
  if (pin && unpin) throw badInput("--pin and --unpin were both given.", "Leave one out.");
  const text = textOrInput(session, given.text);
  const { id, replaced, events } = await session.decide((turn) => {
    requireMayEdit(turn, scope);
    return decideRemember(turn, scope, { ...given, text, pinned: unpin ? false : pin });
  });
  return { memory: replayMemory(session.state, id) as Memory, replaced, moved: events.length - 1 };
}

export function tierNameOf({ scope, tier }: Memory): string {
  return `${scope} ${TIER_NAMES[tier]}`;
}

export function savedText({ memory, replaced, moved }: Awaited<ReturnType<typeof save>>): string {
  const room = moved > 0 ? `; ${count(moved, "entry", "entries")} moved down` : "";
  return `${memory.id} ${replaced ? "replaced" : "saved"} in ${tierNameOf(memory)}${room}.`;
}

command({
  name: "remember",
  summary: "Add to the memory of an instance's role",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["agent", "text"],
  doer: "agent",
  input: () => ({ agent: f.name("the instance that remembers"), ...entryFields() }),
  run: ({ agent, ...given }, session) => save(session, findScope(session.state.roster, agent), given),
  text: savedText,
});
