import { HAND } from "../../team/edits/state.ts";
import type { TeamState } from "../../team/state.ts";
import { type ListEntry, splitEntries } from "./entries.ts";
import { gist, gistOf } from "./gist.ts";
import { endOf, type Line, readPage } from "./lines.ts";
import { type Edit, type EntryFields, isRejection, type Listing, rejected, rejection } from "./listing.ts";
import { sameWords } from "./reflow.ts";

interface Comparison {
  state: TeamState;
  listing: Listing;
  /** The record that the file was written at, or the head where the file does not say. */
  seq: number;
  stamped: boolean;
}

const REDO = "Open the file again and repeat the edit.";

const textOf = ({ head, below }: ListEntry): string => [head, ...below].map(({ text }) => text).join("\n");

/** If only an entry's first line was deleted, its other lines end up under the entry above. They are ignored. */
function withoutOrphans(typed: readonly ListEntry[], current: readonly ListEntry[]): ListEntry[] {
  const kept = new Set(typed.map(({ id }) => id));
  const above = new Map<string | undefined, { own: Line[]; orphans: Line[] }>();
  let orphans: Line[] = [];
  for (const entry of current) {
    if (kept.has(entry.id)) {
      orphans = [];
      above.set(entry.id, { own: entry.below, orphans });
    } else for (const line of entry.below) orphans.push(line);
  }
  return typed.map((entry) => {
    const { own = [], orphans = [] } = above.get(entry.id) ?? {};
    const wanted = gistOf(orphans);
    let [start, tail] = [entry.below.length, ""];
    while (start > 0 && tail.length < wanted.length) tail = gist(entry.below[--start] as Line) + tail;
    if (tail !== wanted || wanted === "") return entry;
    const below = entry.below.slice(0, start);
    // The entry may have ended in just the same way all along.
    return gistOf(own).endsWith(wanted) && !gistOf(below).endsWith(wanted) ? entry : { ...entry, below };
  });
}

/** What was done to a list's entries since it was written. `current` is the list as it would be written now. */
export function entryEdits(comparison: Comparison, typed: readonly ListEntry[], current: readonly ListEntry[]): Edit[] {
  const now = new Map(current.map((entry) => [entry.id, textOf(entry)]));
  const seen = new Map<string | undefined, ListEntry>();
  const edits = withoutOrphans(typed, current).flatMap((entry) => {
    try {
      if (entry.id && seen.has(entry.id))
        throw rejection(`${entry.id} is listed twice.`, "For a new entry, leave the id out.");
      seen.set(entry.id, entry);
      return now.get(entry.id) === textOf(entry) ? [] : editsTo(comparison, entry);
    } catch (error) {
      if (isRejection(error)) return rejected(entry.head, error);
      throw error;
    }
  });

  const { state, listing, seq } = comparison;
  let number = 1;
  for (const { id = "", head } of current) {
    const kept = seen.get(id);
    if (kept) number = endOf(kept.below.at(-1) ?? kept.head) + 1;
    else if (listing.written(state, id, seq)?.listed) {
      const failure = rejection(`${id} was deleted, which changes nothing.`, `Run \`${listing.removal(id)}\`.`);
      edits.push(
        rejected({ number: number === 1 ? (typed[0]?.head.number ?? head.number) : number, text: head.text }, failure),
      );
    }
  }
  return edits;
}

function editsTo({ state, listing, seq, stamped }: Comparison, entry: ListEntry): Edit[] {
  const { id, head } = entry;
  const written = id === undefined ? undefined : listing.written(state, id, seq);
  if (id === undefined || !written) return [{ line: head, decide: listing.add(entry, listing.read(entry), seq) }];
  if (!written.listed && stamped)
    throw rejection(`${id} does not belong in this file.`, "For a new entry, leave the id out.");

  const entryIn = (text = ""): ListEntry | undefined => splitEntries(readPage(text).lines, listing).entries[0];
  const fieldsOf = (version?: ListEntry): EntryFields => (version ? listing.read(version) : {});
  const original = entryIn(written.text);
  const [base, typed] = [fieldsOf(original), listing.read(entry, original)];
  const others = state
    .past(id)
    .filter((recorded) => !stamped || recorded.seq > seq)
    .map((recorded) => ({
      by: recorded.by,
      fields: fieldsOf(entryIn(listing.written(state, id, recorded.seq)?.text)),
    }));

  return Object.entries(typed).flatMap(([name, field]) => {
    if (!field || field.value === base[name]?.value) return [];
    const { value, line } = field;
    const reworded = !sameWords(base[name]?.value, value);
    const held = others.some(
      ({ fields }) => fields[name]?.value === value || (reworded && sameWords(fields[name]?.value, value)),
    );
    if (held && stamped) return [];
    if (held) {
      const message = `The ${name} of ${id} is an earlier one, and without its record comment this may be a stale copy.`;
      return rejected(line, rejection(message, REDO));
    }
    const rival = others.findLast(
      ({ fields }, at) => fields[name]?.value !== (others[at - 1]?.fields ?? base)[name]?.value,
    );
    if (stamped && rival && rival.by !== HAND)
      return rejected(line, rejection(`${rival.by} changed the ${name} of ${id} after this copy was written.`, REDO));
    return { line, decide: (turn) => listing.change(id, name, value)(turn) };
  });
}
