import { createHash } from "node:crypto";
import { TestCounter } from "../../team/checks/counts.ts";
import { BoundedLog } from "./bounded-log.ts";
import { startOwned } from "./own.ts";

export interface Execution {
  exit: number;
  timedOut: boolean;
  ms: number;
  /** SHA-256 of all the output, including any that `output` leaves out. */
  digest: string;
  /** The start and the end of both streams, in the order written. */
  output: string;
  /** What test runners said of themselves, anywhere in the output. */
  tests: ReturnType<TestCounter["result"]>;
}

interface ShellOptions {
  /** The words that enter the box that it runs in. */
  box?: readonly string[];
  abort?: AbortSignal;
  /** Also ends what has left the group. */
  withDaemons?: boolean;
}

const TIMED_OUT = 124;
const LONGEST_LINE = 4096;

/** Runs a shell command to its end. Nothing that it started in its group outlives it. */
export async function runShell(
  command: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
  { box = [], abort, withDaemons }: ShellOptions = {},
): Promise<Execution> {
  const [started, hash, log] = [Date.now(), createHash("sha256"), new BoundedLog()];
  const words = ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", ...box, "/bin/sh", "-c", command];
  const { child, exit, endTree } = startOwned(
    words,
    { cwd, env, stdio: ["ignore", "pipe", "ignore"] },
    { withDaemons },
  );
  const counter = new TestCounter();
  let unended: Buffer = Buffer.alloc(0);
  let [timedOut, ms] = [false, 0];
  const timer = setTimeout(
    () => {
      timedOut = true;
      endTree();
    },
    Math.min(timeoutMs, 2 ** 31 - 1),
  );
  if (abort?.aborted) endTree();
  abort?.addEventListener("abort", endTree);
  child.stdout?.on("data", (chunk: Buffer) => {
    hash.update(chunk);
    log.add(chunk);
    const end = chunk.lastIndexOf("\n") + 1;
    if (end > 0) counter.add(Buffer.concat([unended, chunk.subarray(0, end)]).toString());
    unended = Buffer.concat(end > 0 ? [chunk.subarray(end)] : [unended, chunk]).subarray(0, LONGEST_LINE);
  });
  child.on("exit", () => {
    ms = Date.now() - started;
    clearTimeout(timer);
  });
  const status = await exit.finally(() => {
    clearTimeout(timer);
    abort?.removeEventListener("abort", endTree);
  });
  counter.add(unended.toString());
  const seen = { digest: hash.digest("hex"), output: log.text(), tests: counter.result() };
  return { exit: timedOut ? TIMED_OUT : status, timedOut, ms, ...seen };
}
