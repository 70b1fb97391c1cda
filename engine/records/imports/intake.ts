import { fits, fitsTitle, LIMITS, listLimit } from "../../limits.ts";
import { type BacklogItem, FORMAT_NAMES, type ParsedBacklog } from "../../team/imports/item.ts";
import type { BacklogFormat, ItemStatus } from "../../team/imports/state.ts";
import type { Priority } from "../../team/tasks/task.ts";
import { oneLine } from "../../text.ts";
import { priorityOf, standingOf } from "./values.ts";

const MOST_ID_CHARS = 200;
const POINTS = listLimit("acceptance points");
const PROGRESS_STEPS = 50;

/** A record as a reader found it. */
export interface FoundRecord extends Pick<BacklogItem, "key" | "source" | "title" | "accept" | "deps" | "bug"> {
  /** Its file or line, for a record that its id does not single out. */
  where: string;
  /** The parts of its text, of which any may be empty. */
  parts: string[];
  /** What has no field here, such as labels. It goes at the end of the body. */
  facts: Record<string, string>;
  status: string;
  priority: string;
  /** Overrides what `status` and `priority` would be read as, where the format itself says what they mean. */
  meaning?: { standing?: ItemStatus; priority?: Priority };
  reason?: string;
}

function faultIn({ source, title, accept, reason = "" }: FoundRecord, body: string): string | undefined {
  if (source === "") return "it has no id";
  if (source.length > MOST_ID_CHARS) return `its id is over ${MOST_ID_CHARS} characters`;
  if (title === "") return "it has no title";
  if (accept.length > POINTS.most) return `it is ${POINTS.over}`;
  return [body, reason, ...accept].every((text) => fits(text, LIMITS.text)) ? undefined : `it is ${LIMITS.text.over}`;
}

/** Collects the records of any format, checks them against a task's limits, and lists those that it skips. */
export class Intake {
  readonly reading: ParsedBacklog;
  /** Where each id was first found with each title. */
  private readonly places = new Map<string, Map<string, string>>();

  private step?: number;

  constructor(
    format: BacklogFormat,
    path: string,
    private readonly tell: (line: string) => void,
  ) {
    this.reading = { format, path, items: [], skipped: [], warnings: [] };
  }

  reached(done: number, total: number): void {
    const step = Math.floor((done * PROGRESS_STEPS) / total);
    if (step !== this.step) this.tell(`[${done}/${total}] Reading`);
    this.step = step;
  }

  each<T>(records: readonly T[], read: (record: T) => void): void {
    for (const [at, record] of records.entries()) {
      this.reached(at, records.length);
      read(record);
    }
  }

  skip(source: string, reason: string): undefined {
    this.reading.skipped.push({ source: oneLine(source, 300), reason: oneLine(reason, 500) });
  }

  warn(source: string, reason: string): void {
    this.reading.warnings.push({ source: oneLine(source, 300), reason: oneLine(reason, 500) });
  }

  take(found: FoundRecord): undefined {
    const { key, source, where, accept, deps, bug, status, meaning } = found;
    const whole = fitsTitle(found.title);
    const title = whole ? found.title : oneLine(found.title, LIMITS.title.most);
    const facts = Object.entries(found.facts).flatMap(([name, value]) => (value ? ` ${name}: ${value}.` : []));
    const origin = `Imported from ${FORMAT_NAMES[this.reading.format]}: ${source}.${facts.join("")}`;
    const body = [whole ? "" : found.title, ...found.parts, origin].filter((part) => part !== "").join("\n\n");
    const fault = faultIn(found, body);
    if (fault) return this.skip(source ? `${source.slice(0, MOST_ID_CHARS)} (${where})` : where, fault);

    const titles = this.places.get(key) ?? new Map<string, string>();
    if (titles.has(title)) return this.skip(`${source} (${where})`, `it repeats ${titles.get(title)}`);
    if (titles.size > 0) this.warn(source, `${where} repeats this id under another title, and is a task of its own`);
    this.places.set(key, titles.set(title, where));

    const standing = meaning?.standing ?? standingOf(status || "open");
    const priority = meaning?.priority ?? priorityOf(found.priority || "P2");
    if (!whole) this.warn(source, "its title is cut to 1,000 characters, and is whole in its body");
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
