import type { TeamEvent } from "../../team/events.ts";
import { activeMemory, archivedMemory, type JournalEntry, journalOf } from "../../team/memory/lookup.ts";
import { type Memory, type MemoryScope, MemorySubject, type MemoryTier, memoryIn } from "../../team/memory/state.ts";
import { agentFolder, roleFolder } from "../paths.ts";
import { type EntryChange, listPage, MOST_PATCHES, patchList } from "./list.ts";
import { inline, page, quote } from "./syntax.ts";
import type { View } from "./view.ts";

export function memoryEntry({ id, text, key, importance, pinned, tags, src, rev, author, at }: Memory): string {
  const [first = "", ...rest] = text.trim().split("\n");
  const fields = {
    Key: key,
    Importance: String(importance),
    Pinned: pinned && "yes",
    Tags: tags?.join(", "),
    Source: src,
    Revision: rev,
    By: `${author}, ${at.slice(0, 10)}`,
  };
  let entry = `\n- ${id} ${inline(first)}`;
  if (rest.length > 0) entry += `\n${quote(rest.join("\n"), "  ")}`;
  for (const [name, value] of Object.entries(fields)) if (value) entry += `\n  - ${name}: ${inline(value)}`;
  return entry;
}

function tierView(scope: MemoryScope, tier: MemoryTier, path: string, title: string): View {
  return {
    path,
    touchedBy: (event) => memoryIn(event)?.scope === scope,
    render: ({ state, seq }) => {
      const entries = tier === "archive" ? archivedMemory(state, scope) : activeMemory(state, scope);
      return listPage(title, seq, entries.filter((each) => each.tier === tier).map(memoryEntry));
    },
    listing: async () => (await import("../edits/memory.ts")).memoryListing(scope, tier),
  };
}

function archiveView(scope: MemoryScope, path: string, title: string): View {
  const changeBy = (event: TeamEvent): EntryChange[] => {
    const about = memoryIn(event);
    if (about?.scope !== scope) return [];
    if (event.type === "memory.archived") return [[about.id, memoryEntry(event.entry)]];
    return "was" in event && event.was === "archive" ? [[about.id, ""]] : [];
  };
  return {
    ...tierView(scope, "archive", path, title),
    touchedBy: (event) => changeBy(event).length > 0,
    patch: (before, news, { seq }) => {
      const changes = news.flatMap(({ event }) => changeBy(event));
      return changes.length > MOST_PATCHES ? undefined : patchList(before, seq, changes);
    },
  };
}

export function memoryViews(scope: MemoryScope): View[] {
  if (scope === "global") {
    return [
      tierView(scope, "global", "Global/GlobalMemory.md", "Global memory"),
      archiveView(scope, "Global/GlobalMemoryArchive.md", "Global memory archive"),
    ];
  }
  const folder = roleFolder(scope);
  return [
    tierView(scope, "short", `${folder}/ShortTermMemory.md`, `Short-term memory: ${scope}`),
    tierView(scope, "long", `${folder}/LongTermMemory.md`, `Long-term memory: ${scope}`),
    archiveView(scope, `${folder}/ArchivedMemory.md`, `Archived memory: ${scope}`),
  ];
}

function logText(entries: readonly JournalEntry[]): string {
  return entries.map(({ at, text }) => `\n- ${at}\n${quote(text, "  ")}\n`).join("");
}

export function workLogView(instance: string): View {
  return {
    path: `${agentFolder(instance)}/WorkLog.md`,
    touchedBy: (event) => event.type === "work.logged" && event.instance === instance,
    render: ({ state }) =>
      page(`Work log: ${instance}`) + logText(journalOf(state.past(MemorySubject.workLog), instance)),
    patch: (before, news) => {
      const logged = news.filter(({ event }) => event.type === "work.logged");
      return [before, Buffer.from(logText(journalOf(logged, instance)))];
    },
  };
}
