import { sha256 } from "../../digest.ts";
import type { Priority } from "../tasks/task.ts";
import type { BacklogFormat, ItemStatus } from "./state.ts";

export const FORMAT_NAMES: Record<BacklogFormat, string> = {
  beads: "beads",
  "backlog-md": "Backlog.md",
  "task-master": "Task Master",
};

/** One record of another tool's backlog, in this one's terms. */
export interface BacklogItem {
  /** The same for every way that the source spells the id. Two items may share one. */
  key: string;
  /** The id as it is written there. */
  source: string;
  title: string;
  body: string;
  accept: string[];
  priority: Priority;
  bug?: boolean;
  standing: ItemStatus;
  /** Why it is held or closed. */
  reason?: string;
  /** The keys of the items that it waits for. */
  deps: string[];
}

export interface Remark {
  source: string;
  reason: string;
}

export interface ParsedBacklog {
  format: BacklogFormat;
  path: string;
  items: BacklogItem[];
  /** Every record that is not among the items. */
  skipped: Remark[];
  /** What was taken, but not quite as it was written. */
  warnings: Remark[];
}

export const TEXTS = ["title", "body", "accept"] as const;

const DIGEST_CHARS = 10;

function textDigest(text: string): string {
  return text === "" ? "" : sha256(text).slice(0, DIGEST_CHARS);
}

/** One part for each of `TEXTS`. */
export function digestOf({ title, body, accept }: BacklogItem): string {
  return `${textDigest(title)} ${textDigest(body)} ${textDigest(accept.join("\0"))}`;
}

export function sameTitle(digest: string, other: string): boolean {
  return digest.startsWith(other.slice(0, DIGEST_CHARS));
}

export function isOpen(standing: ItemStatus): boolean {
  return standing === "open" || standing === "held";
}
