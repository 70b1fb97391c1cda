import { fstatSync, writeSync } from "node:fs";
import type { CommandOutcome } from "../../commands/core/execute.ts";
import { Exit, errorCode } from "../../failure.ts";
import { printable } from "../../text.ts";

const STDOUT = 1;
const STDERR = 2;

const BAR_WIDTH = 24;
const ERASE_LINE = "\r\x1b[K";

let barShown = false;

/** Writes straight to the descriptor: making `process.stdout` loads Node's stream code, which costs milliseconds. */
function write(fd: number, text: string): void {
  if (barShown) {
    barShown = false;
    write(STDERR, ERASE_LINE);
  }
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      // A reader such as `head` has had enough, or a full pipe needs a moment.
      if (errorCode(error) !== "EAGAIN") return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export function say(text: string): void {
  write(STDOUT, `${printable(text)}\n`);
}

export function tell(text: string): void {
  write(STDERR, `${printable(text)}\n`);
}

/**
 * Progress is for a person at a terminal; an agent would pay for every line. A line that starts with `[done/total]`
 * is drawn as a bar, which whatever is written next replaces.
 */
export function progress(line: string): void {
  if (!fstatSync(STDERR).isCharacterDevice() || !process.stderr.isTTY) return;
  const [, done, total, label = ""] = /^\[(\d+)\/(\d+)\] (.*)$/.exec(line) ?? [];
  if (done === undefined) {
    write(STDERR, process.env.NO_COLOR ? `${printable(line)}\n` : `\x1b[2m${printable(line)}\x1b[0m\n`);
  } else if (process.env.TERM !== "dumb") {
    const filled = "#".repeat(Math.min(1, Number(done) / Number(total) || 0) * BAR_WIDTH);
    const bar = `[${filled.padEnd(BAR_WIDTH, "-")}] ${done}/${total} ${printable(label)}`;
    // A bar that wrapped could not be erased.
    write(STDERR, bar.slice(0, (process.stderr.columns || 80) - 1));
    barShown = true;
  }
}

export function print(outcome: CommandOutcome, json: boolean): void {
  if (json) write(STDOUT, `${JSON.stringify(outcome.json)}\n`);
  else if (outcome.failed && (outcome.exit === Exit.no || outcome.exit === Exit.unanswered)) tell(outcome.text());
  else say(outcome.text());
}

/** Redraws a block of lines at the foot of a terminal. Anywhere else there is no screen. */
export function terminalScreen(): ((rows: readonly string[]) => void) | undefined {
  if (!fstatSync(2).isCharacterDevice() || !process.stderr.isTTY || process.env.TERM === "dumb") return undefined;
  let drawn = 0;
  return (rows) => {
    // A row that wrapped, or scrolled away, could not be erased.
    const { columns, rows: height } = process.stderr;
    const fitted = rows.slice(0, (height || 24) - 1).map((row) => `${printable(row).slice(0, (columns || 80) - 1)}\n`);
    process.stderr.write(`${drawn > 0 ? `\x1b[${drawn}F\x1b[J` : ""}${fitted.join("")}`);
    drawn = fitted.length;
  };
}
