import { appendFileSync, renameSync } from "node:fs";
import { MIB } from "../../limits.ts";
import { sizeOf } from "../../system/files/read.ts";
import { bestEffort, inFolderOf } from "../../system/files/write.ts";
import { MASK, maskText } from "../../system/secrets/mask.ts";
import { indent, printable } from "../../text.ts";
import type { HostEvent } from "../hosts/host.ts";

/** At this size a log moves to `<path>.old`, in place of the one before it. */
const MOST_LOG_BYTES = 64 * MIB;

const MOST_SAID = 8000;
const MOST_PRINTED = 1500;
const OPEN_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?![\s\S]*-----END )/;
const REST_OF_KEY = /^[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|(?=^.*[^\w+/=\s-])|$(?![\s\S]))/m;

/** The word at the cut goes too: half of a secret would no longer be recognised and masked. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text.trimEnd();
  const start = text.slice(0, most);
  const kept = start.slice(0, Math.max(0, start.lastIndexOf(" "), start.lastIndexOf("\n")));
  return `${kept} [${text.length - kept.length} characters left out]`;
}

/** An event as a person following the lane reads it. */
export function describe(event: HostEvent): string | undefined {
  switch (event.type) {
    case "said":
      return clip(event.text, MOST_SAID);
    case "ran":
      return `$ ${clip(event.text, MOST_SAID)}`;
    case "printed":
      return event.text.trim() === "" ? undefined : indent(clip(event.text, MOST_PRINTED));
    case "noted":
      return `(${clip(event.text, MOST_PRINTED)})`;
    case "retrying":
      return `(trying again: ${clip(event.message, MOST_PRINTED)})`;
    case "failed":
      return `(error: ${clip(event.message, MOST_PRINTED)})`;
    default:
      return undefined;
  }
}

export class LaneLog {
  private written = Promise.resolve();
  /** A private key spans lines, and plain output can arrive a line at a time. */
  private insideKey = false;

  constructor(
    private readonly path: string,
    private readonly mostBytes = MOST_LOG_BYTES,
  ) {}

  /** Entries keep their order. A log that cannot be written does not end the lane. */
  write(entry: string): Promise<void> {
    this.written = this.written.then(async () => {
      const text = `${await this.mask(printable(entry))}\n`;
      bestEffort(() => {
        if (sizeOf(this.path) >= this.mostBytes) renameSync(this.path, `${this.path}.old`);
        inFolderOf(this.path, () => appendFileSync(this.path, text));
      });
    });
    return this.written;
  }

  private mask(entry: string): Promise<string> {
    const text = this.insideKey ? entry.replace(REST_OF_KEY, MASK) : entry;
    this.insideKey = OPEN_KEY.test(text) || (this.insideKey && text === MASK && !entry.includes("-----END "));
    return maskText(text);
  }
}
