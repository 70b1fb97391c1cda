import { Failure, failureText } from "../../failure.ts";
import type { EventOf, TeamEvent } from "../events.ts";
import { formatId } from "../ids.ts";
import { findRole } from "../roster/names.ts";
import type { Role } from "../roster/roles.ts";
import type { TeamState } from "../state.ts";
import { taskWithKey } from "../tasks/lookup.ts";
import { depId } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { digestOf, isOpen, type ParsedBacklog, type Remark } from "./item.ts";
import { linkDeps } from "./links.ts";
import { type EntryWithTask, type ImportEntry, identifyBacklog, pairWithEarlier } from "./match.ts";
import type { SourceState } from "./state.ts";
import { closingAsImported, decideUpdate, holding } from "./update.ts";

/** Every record of the source is created, updated, unchanged or skipped. */
interface ImportReport {
  backlog: string;
  created: number;
  updated: number;
  unchanged: number;
  skipped: Remark[];
  warnings: Remark[];
  /** How many of the tasks created or updated are closed by this import. */
  closed: number;
  first?: string;
  last?: string;
}

export function decideImport(
  turn: Turn,
  reading: ParsedBacklog,
  options: { role: string; name?: string },
): { events: TeamEvent[]; report: ImportReport } {
  const { state } = turn;
  const role = findRole(state.roster, options.role);
  const entries: ImportEntry[] = reading.items.map((item) => ({ item, digest: digestOf(item) }));
  const { name: backlog, sightings: known } = identifyBacklog(state, reading, entries, options.name);
  const [skipped, warnings] = [[...reading.skipped], [...reading.warnings]];
  const report: ImportReport = { backlog, created: 0, updated: 0, unchanged: 0, skipped, warnings, closed: 0 };
  const gone = pairWithEarlier(entries, known);
  for (const { task } of gone.filter((each) => state.tasks.get(each.task)))
    warnings.push({ source: task, reason: "it is no longer among the source's tasks, and stays open" });
  const placed = assignTasks(state, entries, report);
  const links = linkDeps(turn, placed, gone, warnings);

  const [additions, updates]: [TeamEvent[], TeamEvent[]] = [[], []];
  const sightings: SourceState[] = [];
  const keys = new Set<string>();
  for (const entry of placed) {
    const { item, task, digest, before, isNew } = entry;
    const { deps, seen = before?.deps ?? [] } = links.get(task) ?? {};
    const { key: ref, standing, priority } = item;
    const sighting: SourceState = { ref, task, standing, priority, deps: seen, digest };
    if (isNew || !before) {
      const key = `${backlog}:${item.source}`;
      const isFree = !keys.has(key) && taskWithKey(state, key) === undefined;
      keys.add(key);
      additions.push(...added(entry, role, deps ?? [], isFree ? key : undefined));
      sightings.push(before ? { ...sighting, follows: before.task } : sighting);
      report.created++;
      report.first ??= task;
      report.last = task;
    } else if (isSame(sighting, before)) report.unchanged++;
    else {
      // Cycles were broken with these in place, so they go in even where the rest of the change is refused.
      const relinked = deps !== undefined && deps.join() !== state.tasks.get(task)?.deps.join();
      if (relinked) updates.push({ type: "task.changed", task, changes: { deps } });
      const events = updated(turn, entry, before, report);
      updates.push(...(events ?? []));
      if (events) report[relinked || events.length > 0 ? "updated" : "unchanged"]++;
      const latest = events ? sighting : { ...before, deps: seen };
      if (!isSame(latest, before)) sightings.push(latest);
    }
  }

  // New tasks come first, so that no event names a task before it exists.
  const events = [...additions, ...updates];
  report.closed = events.filter(({ type }) => type === "task.closed").length;
  markStranded(state, updates);
  const { format, path } = reading;
  if (sightings.length > 0) events.push({ type: "backlog.imported", backlog, format, path, sightings });
  return { events, report };
}

/** Finds each entry its task. A closed task never opens again, so work that the source reopened gets a new one. */
function assignTasks(state: TeamState, entries: readonly ImportEntry[], report: ImportReport): EntryWithTask[] {
  const { skipped, warnings } = report;
  let number = state.ids.T ?? 0;
  return entries.flatMap(({ item, digest, before }) => {
    const { source, standing } = item;
    if (standing === "deleted" && !before) {
      skipped.push({ source, reason: "it is deleted in the source" });
      return [];
    }
    const reopened = before && isOpen(standing) && !isOpen(before.standing);
    if (before && !reopened) return { item, digest, before, task: before.task, isNew: false };
    const task = formatId("T", ++number);
    if (before) warnings.push({ source, reason: `it was reopened, so ${task} follows the closed ${before.task}` });
    return { item, digest, before, task, isNew: true };
  });
}

function added({ item, task }: EntryWithTask, role: Role, deps: string[], key: string | undefined): TeamEvent[] {
  const { title, priority, body, bug, standing } = item;
  const accept = item.accept.length > 0 ? item.accept : undefined;
  const addition: TeamEvent = { type: "task.added", task, key, role, title, priority, deps, body, accept, bug };
  if (standing === "open") return [addition];
  if (standing === "held") return [addition, holding(task, item)];
  return [addition, closingAsImported({ id: task, role, title, priority, deps, status: "todo" }, item)];
}

/** The events of an update. One that a rule refuses is skipped, and is tried again by the next import. */
function updated(turn: Turn, entry: EntryWithTask, before: SourceState, report: ImportReport): TeamEvent[] | undefined {
  const { source } = entry.item;
  try {
    const events = decideUpdate(turn, entry, before);
    if (events.some(({ type }) => type === "task.returned"))
      report.warnings.push({ source, reason: `its acceptance points changed, so ${entry.task} leaves review` });
    return events;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    report.skipped.push({ source, reason: failureText(error) });
    return undefined;
  }
}

function isSame(a: SourceState, b: SourceState): boolean {
  return (
    a.digest === b.digest && a.standing === b.standing && a.priority === b.priority && a.deps.join() === b.deps.join()
  );
}

/** Names, in each closing that drops a task, the open tasks that are left waiting for it. */
function markStranded(state: TeamState, updates: readonly TeamEvent[]): void {
  const drops = new Map<string, EventOf<"task.closed">>();
  const changedDeps = new Map<string, string[]>();
  for (const event of updates) {
    if (event.type === "task.closed" && event.status === "dropped") drops.set(event.task, event);
    if (event.type === "task.changed" && event.changes.deps) changedDeps.set(event.task, event.changes.deps);
  }
  for (const { id, deps } of drops.size > 0 ? state.tasks.all() : []) {
    for (const drop of (changedDeps.get(id) ?? deps).flatMap((dep) => drops.get(depId(dep)) ?? [])) {
      drop.stranded ??= [];
      drop.stranded.push(id);
    }
  }
}
