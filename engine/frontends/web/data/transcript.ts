import { statSync } from "node:fs";
import { badInput } from "../../../failure.ts";
import { NEWLINE } from "../../../ledger/record.ts";
import { MIB } from "../../../limits.ts";
import { laneLog } from "../../../project/supervision.ts";
import { readRange, sizeOf } from "../../../system/files/read.ts";
import type { LiveTeam } from "../live.ts";
import type { Query } from "./paging.ts";

const PIECE_BYTES = 32 * 1024;
/** More than any run's heading. */
const HEADING_BYTES = 64;

/** A lane's log, and before it the part that was rotated out, as one text. */
class Log {
  private readonly older: number;
  readonly size: number;
  /** It changes when the log is rotated or removed, which moves every offset. */
  readonly epoch: string;

  constructor(private readonly path: string) {
    const old = statSync(`${path}.old`, { throwIfNoEntry: false });
    this.older = old?.size ?? 0;
    this.size = this.older + sizeOf(path);
    this.epoch = String(old?.mtimeMs ?? 0);
  }

  read(from: number, to: number): Buffer {
    const { path, older } = this;
    return Buffer.concat([
      readRange(`${path}.old`, Math.min(from, older), Math.max(0, Math.min(to, older) - from)),
      readRange(path, Math.max(0, from - older), Math.max(0, to - Math.max(from, older))),
    ]);
  }

  /** Where a run's heading is. The latest runs are the ones most asked for. */
  startOf(run: string): number | undefined {
    const mark = `Z ${run} `;
    for (let end = this.size; end > 0; end -= MIB) {
      const from = Math.max(0, end - MIB - HEADING_BYTES);
      const bytes = this.read(from, end + HEADING_BYTES);
      for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1)) {
        const line = bytes.lastIndexOf(NEWLINE, at) + 1;
        if (/^== [\d:.T-]+$/.test(bytes.toString("latin1", line, at))) return from + line;
      }
    }
    return undefined;
  }

  /** Whole lines from about here on, unless one line fills the piece. */
  after(offset: number) {
    const from = offset === 0 ? 0 : offset + this.read(offset - 1, offset + PIECE_BYTES).indexOf(NEWLINE);
    const start = Math.max(offset, from);
    const bytes = this.read(start, Math.min(this.size, start + PIECE_BYTES));
    const length = bytes.lastIndexOf(NEWLINE) + 1 || (bytes.length === PIECE_BYTES ? bytes.length : 0);
    return { from: start, to: start + length, text: bytes.toString("utf8", 0, length) };
  }

  before(to: number) {
    const start = Math.max(0, to - PIECE_BYTES);
    const bytes = this.read(start, to);
    const skipped = start === 0 ? 0 : bytes.subarray(0, -1).indexOf(NEWLINE) + 1;
    return { from: start + skipped, to, text: bytes.toString("utf8", skipped) };
  }
}

/** One piece of a log: `after` or `before` an offset, from the start of a `run`, or else its end. It was masked when it was written. */
export function transcript({ session: { team } }: LiveTeam, { id = "", run, after, before }: Query) {
  if (!/^[a-z][a-z\d-]{0,40}$/.test(id)) throw badInput("That is no lane's name.", "Choose one on the overview.");
  const log = new Log(laneLog(team.paths, id));
  const within = (offset: string): number => Math.min(log.size, Math.max(0, Math.floor(Number(offset)) || 0));
  const from = after ? within(after) : run ? log.startOf(run) : undefined;
  const piece = from === undefined ? log.before(before ? within(before) : log.size) : log.after(from);
  return { ...piece, size: log.size, epoch: log.epoch, isGone: Boolean(run) && from === undefined };
}
