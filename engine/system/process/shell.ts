import { createHash } from "node:crypto";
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
}

const TIMED_OUT = 124;

/** Runs a shell command to its end. Nothing that it started in its group outlives it. `box` are the words that enter one. */
export async function runShell(
  command: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
  box: readonly string[] = [],
  abort?: AbortSignal,
): Promise<Execution> {
  const [started, hash, log] = [Date.now(), createHash("sha256"), new BoundedLog()];
  const words = ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", ...box, "/bin/sh", "-c", command];
  const { child, exit, endTree } = startOwned(words, { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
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
  });
  child.on("exit", () => {
    ms = Date.now() - started;
    clearTimeout(timer);
  });
  const status = await exit.finally(() => {
    clearTimeout(timer);
    abort?.removeEventListener("abort", endTree);
  });
  return { exit: timedOut ? TIMED_OUT : status, timedOut, ms, digest: hash.digest("hex"), output: log.text() };
}
