import { MEMORY_PREFIX, replayMemory } from "../../team/memory/lookup.ts";
import { decideRemember, decideSave, type MemoryFields, MOST_IMPORTANCE } from "../../team/memory/rules.ts";
import type { MemoryScope, MemoryTier } from "../../team/memory/state.ts";
import { oneLine } from "../../text.ts";
import { memoryEntry } from "../markdown/memory.ts";
import { fieldsBelow } from "./fields.ts";
import { unescaped } from "./lines.ts";
import { asList, asText, asTitle, type Listing, rejection } from "./listing.ts";

const SHAPE = "For a new entry, write `- The text`, with no id.";

function givenBy(field: string, value: string): MemoryFields {
  switch (field) {
    case "text":
      return { text: asText(value) };
    case "importance":
      if (/^\d$/.test(value) && Number(value) <= MOST_IMPORTANCE) return { importance: Number(value) };
      throw rejection(`"${oneLine(value, 40)}" is not an importance.`, `Use 0 to ${MOST_IMPORTANCE}.`);
    case "pinned":
      if (/^(?:yes|true|no|false|)$/.test(value)) return { pinned: /^[yt]/.test(value) };
      throw rejection(`Pinned is "${oneLine(value, 40)}".`, "Use yes or no.");
    case "tags":
      return { tags: asList(value, "tags") };
    case "source":
      return { src: value && asTitle(value, field) };
    case "revision":
      return { rev: value && asTitle(value, field) };
    default:
      throw rejection(
        `An entry's ${field} cannot be changed.`,
        "Add a new entry, and remove this one with `teamwork forget <id>`.",
      );
  }
}

export function memoryListing(scope: MemoryScope, tier: MemoryTier): Listing {
  const listing: Listing = {
    prefix: MEMORY_PREFIX,
    names: {
      ...Object.fromEntries(["key", "importance", "pinned", "tags", "source", "revision"].map((name) => [name, name])),
      ...{ by: "author", pin: "pinned", src: "source", rev: "revision" },
    },
    shapes: { importance: /^\d$/, pinned: /^(?:yes|true|no|false)$/i, author: /^[\w-]+,(?: [\d-]+)?$/ },
    written(state, id, upTo) {
      const entry = replayMemory(state, id, upTo);
      return entry && { text: memoryEntry(entry), listed: entry.scope === scope && entry.tier === tier };
    },
    read(entry, written) {
      const { body, ...fields } = fieldsBelow(entry, listing, ["pinned", "tags", "source", "revision"], written);
      for (const field of [fields.pinned, fields.author]) if (field) field.value = field.value.toLowerCase();
      const value = `${oneLine(unescaped(entry.rest))}\n${body?.value}`.trim();
      return { ...fields, text: { value, line: entry.head } };
    },
    add({ id, rest }, { text, key, author: _, ...fields }, stamp) {
      if (!id && /^MEM-/i.test(rest)) throw rejection("This does not start with a whole id.", SHAPE);
      const given: MemoryFields = key?.value ? { key: asTitle(key.value, "key") } : {};
      for (const [name, field] of Object.entries(fields))
        if (field?.value) Object.assign(given, givenBy(name, field.value));
      const draft = { ...given, text: asText(text?.value ?? "") };
      return (turn) => {
        if (id && turn.state.past(id).some(({ seq }) => seq <= stamp)) throw rejection(`${id} was forgotten.`, SHAPE);
        const saved = decideRemember(turn, scope, draft, tier);
        // An editor that saves the same copy again must not undo what became of the entry since.
        const known = turn.state
          .past(saved.id)
          .some(({ seq, event }) => seq > stamp && event.type === "memory.saved" && event.entry.text === draft.text);
        return known ? [] : saved.events;
      };
    },
    change: (id, field, value) => (turn) => {
      const entry = replayMemory(turn.state, id);
      if (!entry) throw rejection(`${id} was forgotten.`, SHAPE);
      return decideSave(turn, entry, givenBy(field, value), entry.tier);
    },
    removal: (id) => `teamwork forget ${id}`,
  };
  return listing;
}
