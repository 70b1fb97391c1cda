import type { ItemStatus } from "../../team/imports/state.ts";
import type { Priority } from "../../team/tasks/task.ts";

/** People and agents edit these files by hand, so a value is taken in any shape that has one clear meaning. */

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function scalarText(value: unknown): string {
  if (typeof value === "string") return value.trim();
  return typeof value === "number" || typeof value === "boolean" ? String(value) : "";
}

export function textOf(value: unknown): string {
  return Array.isArray(value) ? value.map(scalarText).join("\n").trim() : scalarText(value);
}

export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null || value === "" ? [] : [value];
}

/** A list of ids or labels, or one text with commas between them. */
export function namesOf(value: unknown): string[] {
  return (typeof value === "string" ? value.split(",") : listOf(value)).map(scalarText).filter((name) => name !== "");
}

export function section(heading: string, text: string): string {
  return text && `## ${heading}\n\n${text}`;
}

export const LIST_MARK = /^\s*(?:[-*+]|\d{1,4}[.)])\s+(?:\[[ xX]?\]\s*)?(?:#\d+\s+)?/;

/** A point for each list item, with the lines that continue it, and for each other paragraph. */
export function pointsIn(text: string): string[] {
  const points: string[] = [];
  let continues = false;
  for (const line of text.split("\n")) {
    const words = line.replace(LIST_MARK, "");
    const point = words.trim();
    if (point !== "" && continues && words === line) points[points.length - 1] += `\n${point}`;
    else if (point !== "") points.push(point);
    continues = point !== "";
  }
  return points;
}

function byWord<T extends string>(words: Record<T, string>): Map<string, T> {
  const rows = Object.entries(words) as [T, string][];
  return new Map(rows.flatMap(([meaning, list]) => list.split(" ").map((word) => [word, meaning] as const)));
}

/** "Won't do", "wont_do" and "❌ WONT-DO" are one word. */
function wordOf(text: string): string {
  return text.toLowerCase().replace(/[^a-z\d]/g, "");
}

const STANDINGS = byWord<ItemStatus>({
  open: "open todo pending new backlog ready next planned inprogress doing started active wip hooked review inreview testing reopened",
  held: "blocked deferred pinned hold onhold paused postponed waiting icebox someday draft",
  done: "done closed complete completed finished resolved fixed shipped released merged",
  dropped: "cancelled canceled dropped wontdo wontfix abandoned rejected obsolete duplicate archived",
  deleted: "tombstone deleted",
});

const PRIORITIES = byWord<Priority>({
  P0: "0 p0 critical urgent highest veryhigh blocker",
  P1: "1 p1 high",
  P2: "2 p2 medium normal",
  P3: "3 4 p3 p4 low lowest verylow backlog",
});

export function standingOf(status: string): ItemStatus | undefined {
  return STANDINGS.get(wordOf(status));
}

export function priorityOf(priority: string): Priority | undefined {
  return PRIORITIES.get(wordOf(priority));
}
