import { causesIn } from "../../team/checks/cause.ts";

const KEPT_START_BYTES = 64 * 1024;
const KEPT_END_BYTES = 192 * 1024;
const MOST_CAUSES = 20;
const LINE_BYTES = 1000;

/** The start and the end of a long output, and the lines between them that name a cause. */
export class BoundedLog {
  private readonly start: Buffer[] = [];
  private readonly end: Buffer[] = [];
  private startBytes = 0;
  private endBytes = 0;
  private dropped = 0;
  /** Lines from the part that is left out which may say why the command failed. */
  private causes: string[] = [];
  /** The end of what came before the first piece of `end`. */
  private edge: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    if (this.startBytes < KEPT_START_BYTES) {
      this.start.push(chunk);
      this.startBytes += chunk.length;
      this.edge = chunk.subarray(-LINE_BYTES);
      return;
    }
    this.end.push(chunk);
    this.endBytes += chunk.length;
    while (this.endBytes - (this.end[0]?.length ?? 0) >= KEPT_END_BYTES) {
      const left = this.end.shift() ?? Buffer.alloc(0);
      this.endBytes -= left.length;
      this.dropped += left.length;
      // A line that lies across two pieces is looked at whole.
      const text = Buffer.concat([this.edge, left, this.end[0]?.subarray(0, LINE_BYTES) ?? Buffer.alloc(0)]).toString();
      const whole = text.slice(text.indexOf("\n") + 1, text.lastIndexOf("\n") + 1);
      this.causes = causesIn([...this.causes, whole].join("\n"), MOST_CAUSES);
      this.edge = left.subarray(-LINE_BYTES);
    }
  }

  text(): string {
    if (this.dropped === 0) return Buffer.concat([...this.start, ...this.end]).toString();
    // The words at the cut go too: half of a secret would no longer be recognised and masked.
    const start = Buffer.concat(this.start).toString();
    const before = start.slice(0, -256) + start.slice(-256).replace(/\S*$/, "");
    const after = Buffer.concat(this.end)
      .toString()
      .replace(/^\S{0,256}/, "");
    return `${before}\n[${this.dropped} bytes left out${this.causes.length > 0 ? `, but for:\n${this.causes.join("\n")}\n` : ""}]\n${after}`;
  }
}
