import { fstatSync, writeSync } from "node:fs";
import type { Outcome } from "../commands/execute.ts";
import { Exit, errorCode } from "../failure.ts";
import { printable } from "../text.ts";

const STDOUT = 1;
const STDERR = 2;

/** Writes straight to the descriptor: making `process.stdout` loads Node's stream code, which costs milliseconds. */
function write(fd: number, text: string): void {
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

/** Progress is for a person at a terminal; an agent would pay for every line. */
export function progress(line: string): void {
  if (!fstatSync(STDERR).isCharacterDevice() || !process.stderr.isTTY) return;
  write(STDERR, process.env.NO_COLOR ? `${printable(line)}\n` : `\x1b[2m${printable(line)}\x1b[0m\n`);
}

export function print(outcome: Outcome, json: boolean): void {
  if (json) write(STDOUT, `${JSON.stringify(outcome.json)}\n`);
  else if (outcome.failed && (outcome.exit === Exit.no || outcome.exit === Exit.unanswered)) tell(outcome.text());
  else say(outcome.text());
}
