import { refusal } from "../../failure.ts";
import type { TeamState } from "../state.ts";
import { type BacklogItem, FORMAT_NAMES, type ParsedBacklog, sameTitle } from "./item.ts";
import { type SourceState, sightingsSubject } from "./state.ts";

export interface ImportEntry {
  item: BacklogItem;
  digest: string;
  /** What the last import saw of it. */
  before?: SourceState;
}

/** An entry that has its task. */
export interface EntryWithTask extends ImportEntry {
  task: string;
  isNew: boolean;
}

/** What the last import saw, by key. A key has several where the source repeats an id. */
type SourceStates = Map<string, SourceState[]>;

function sourceStatesOf(state: TeamState, backlog: string): SourceStates {
  const byKey: SourceStates = new Map();
  for (const { event } of state.past(sightingsSubject(backlog))) {
    if (event.type !== "backlog.imported") continue;
    for (const sighting of event.sightings) {
      const known = byKey.get(sighting.ref) ?? [];
      byKey.set(sighting.ref, known);
      const at = known.findIndex(({ task }) => task === (sighting.follows ?? sighting.task));
      known[at < 0 ? known.length : at] = sighting;
    }
  }
  return byKey;
}

/** Unrelated backlogs share ids, but not the titles that go with them. */
function resembles(entries: readonly ImportEntry[], sightings: SourceStates): boolean {
  let balance = 0;
  for (const { item, digest } of entries) {
    const known = sightings.get(item.key);
    if (known) balance += known.some((each) => sameTitle(each.digest, digest)) ? 1 : -1;
  }
  return balance > 0;
}

/** Which backlog this is: the one named, else the one read from this path, else one that was moved here, else new. */
export function identifyBacklog(
  state: TeamState,
  { format, path }: ParsedBacklog,
  entries: readonly ImportEntry[],
  named?: string,
): { name: string; sightings: SourceStates } {
  const { backlogs } = state;
  const known = backlogs.find((each) =>
    named === undefined ? each.format === format && each.path === path : each.name === named,
  );
  if (known && known.format !== format) {
    const message = `The backlog named ${known.name} came from ${FORMAT_NAMES[known.format]}, and this one does not.`;
    throw refusal("backlog-name-taken", message, "Give another --name, or none.");
  }
  const name = named ?? known?.name;
  if (name !== undefined) return { name, sightings: sourceStatesOf(state, name) };
  for (const other of backlogs.filter((each) => each.format === format)) {
    const sightings = sourceStatesOf(state, other.name);
    if (resembles(entries, sightings)) return { name: other.name, sightings };
  }
  let fresh: string = format;
  for (let number = 2; backlogs.some((each) => each.name === fresh); number++) fresh = `${format}-${number}`;
  return { name: fresh, sightings: new Map() };
}

/** Sets each entry's `before`, matching by title first where an id is repeated. Returns the states left unmatched. */
export function pairWithEarlier(entries: readonly ImportEntry[], sightings: SourceStates): SourceState[] {
  const take = (entry: ImportEntry, fits: (sighting: SourceState) => boolean): void => {
    const left = sightings.get(entry.item.key) ?? [];
    const at = left.findIndex(fits);
    if (at >= 0) [entry.before] = left.splice(at, 1);
  };
  for (const entry of entries) take(entry, ({ digest }) => sameTitle(digest, entry.digest));
  for (const entry of entries) if (!entry.before) take(entry, () => true);
  return [...sightings.values()].flat();
}
