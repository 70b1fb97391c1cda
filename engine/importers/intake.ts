import { FORMAT_NAMES, type Item, type Reading } from "../team/imports/item.ts";
import type { Format, Standing } from "../team/imports/state.ts";
import type { Priority } from "../team/tasks/task.ts";
import { oneLine } from "../text.ts";
import { priorityOf, standingOf } from "./values.ts";

const MOST_ID_CHARS = 200;
const MOST_TITLE_CHARS = 1000;
const MOST_POINTS = 1000;
const MOST_TEXT_BYTES = 1024 * 1024;
const PROGRESS_STEPS = 50;

/** A record as a reader found it. */
export interface Found extends Pick<Item, "key" | "source" | "title" | "accept" | "deps" | "bug"> {
  /** Its file or line, for a record that its id does not single out. */
  where: string;
  /** The parts of its text, of which any may be empty. */
  parts: string[];
  /** What has no field here, such as labels. It goes at the end of the body. */
  facts: Record<string, string>;
  status: string;
  priority: string;
  /** Where the format knows better than the words do. */
  meaning?: { standing?: Standing; priority?: Priority };
  reason?: string;
}

function isTooLong(text: string): boolean {
  return text.length > MOST_TEXT_BYTES / 3 && Buffer.byteLength(text) > MOST_TEXT_BYTES;
}

function faultIn({ source, title, accept, reason = "" }: Found, body: string): string | undefined {
  if (source === "") return "it has no id";
  if (source.length > MOST_ID_CHARS) return `its id is over ${MOST_ID_CHARS} characters`;
  if (title === "") return "it has no title";
  if (accept.length > MOST_POINTS) return "it is over the limit of 1,000 acceptance points";
  return [body, reason, ...accept].some(isTooLong) ? "it is over the limit of 1 MiB for a text" : undefined;
}

/** Takes the records of any format, holds them to a task's limits, and keeps account of those that it leaves out. */
export class Intake {
  readonly reading: Reading;
  private readonly tell: (line: string) => void;
  /** Where each id was first found with each title. */
  private readonly places = new Map<string, Map<string, string>>();

  constructor(format: Format, path: string, tell: (line: string) => void) {
    this.reading = { format, path, items: [], skipped: [], warnings: [] };
    this.tell = tell;
  }

  /** Calls `read` for each record, and shows how far that has come. */
  each<T>(records: readonly T[], read: (record: T, at: number) => void): void {
    const step = Math.ceil(records.length / PROGRESS_STEPS);
    for (const [at, record] of records.entries()) {
      if (at % step === 0) this.tell(`[${at}/${records.length}] Reading`);
      read(record, at);
    }
  }

  skip(source: string, reason: string): undefined {
    this.reading.skipped.push({ source: oneLine(source, 300), reason: oneLine(reason, 500) });
  }

  warn(source: string, reason: string): void {
    this.reading.warnings.push({ source: oneLine(source, 300), reason: oneLine(reason, 500) });
  }

  take(found: Found): undefined {
    const { key, source, where, accept, deps, bug, status, meaning } = found;
    const fits = found.title.length <= MOST_TITLE_CHARS;
    const title = fits ? found.title : oneLine(found.title, MOST_TITLE_CHARS);
    const facts = Object.entries(found.facts).flatMap(([name, value]) => (value ? ` ${name}: ${value}.` : []));
    const origin = `Imported from ${FORMAT_NAMES[this.reading.format]}: ${source}.${facts.join("")}`;
    const body = [fits ? "" : found.title, ...found.parts, origin].filter((part) => part !== "").join("\n\n");
    const fault = faultIn(found, body);
    if (fault) return this.skip(source ? `${source.slice(0, MOST_ID_CHARS)} (${where})` : where, fault);

    const titles = this.places.get(key) ?? new Map<string, string>();
    if (titles.has(title)) return this.skip(`${source} (${where})`, `it repeats ${titles.get(title)}`);
    if (titles.size > 0) this.warn(source, `${where} repeats this id under another title, and is a task of its own`);
    this.places.set(key, titles.set(title, where));

    const standing = meaning?.standing ?? standingOf(status || "open");
    const priority = meaning?.priority ?? priorityOf(found.priority || "P2");
    if (!fits) this.warn(source, "its title is cut to 1,000 characters, and is whole in its body");
    if (!standing) this.warn(source, `its status "${status}" is taken as open`);
    if (!priority) this.warn(source, `its priority "${found.priority}" is taken as P2`);
    const reason = found.reason || `${oneLine(status, 80) || "closed"} in ${FORMAT_NAMES[this.reading.format]}`;
    this.reading.items.push({
      key,
      source,
      title,
      body,
      accept,
      deps,
      bug,
      reason,
      standing: standing ?? "open",
      priority: priority ?? "P2",
    });
  }
}
