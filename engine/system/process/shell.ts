import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { constants } from "node:os";
import { causesIn } from "../../team/checks/cause.ts";

export interface Execution {
  exit: number;
  timedOut: boolean;
  ms: number;
  /** SHA-256 of all the output, including any that `output` leaves out. */
  digest: string;
  /** The start and the end of both streams, in the order written. */
  output: string;
}

const KEPT_START_BYTES = 64 * 1024;
const KEPT_END_BYTES = 192 * 1024;
const MOST_CAUSES = 20;
const LINE_BYTES = 1000;
const GRACE_MS = 2000;
const TIMED_OUT = 124;

/**
 * The command runs as the leader of its own process group, beside a watcher that holds descriptor 3. If the engine
 * dies, however it dies, that descriptor closes and the watcher ends the group.
 */
const WRAPPER = '(trap "" TERM; read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&- 2>&1';

class BoundedLog {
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

/** How a process ended, as a shell would report it. */
export function shellStatus(code: number | null, signal: NodeJS.Signals | null): number {
  return code ?? 128 + (signal ? constants.signals[signal] : 0);
}

/** Runs a shell command to its end. Nothing that it started in its group outlives it. */
export function runShell(
  command: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
  confined: readonly string[] = [],
  abort?: AbortSignal,
): Promise<Execution> {
  return new Promise((resolve, reject) => {
    const started = Date.now();
    const child = spawn("/bin/sh", ["-c", WRAPPER, "sh", ...confined, "/bin/sh", "-c", command], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore", "pipe"],
    });
    const hash = createHash("sha256");
    const log = new BoundedLog();
    let timedOut = false;
    let ms = 0;
    const signalGroup = (signal: NodeJS.Signals): void => {
      try {
        if (child.pid) process.kill(-child.pid, signal);
      } catch {
        // The group has ended already.
      }
    };
    let timer = setTimeout(
      () => {
        timedOut = true;
        signalGroup("SIGTERM");
        timer = setTimeout(() => signalGroup("SIGKILL"), GRACE_MS);
      },
      Math.min(timeoutMs, 2 ** 31 - 1),
    );

    const cutOff = (): void => signalGroup("SIGKILL");
    if (abort?.aborted) cutOff();
    abort?.addEventListener("abort", cutOff);
    child.on("exit", () => abort?.removeEventListener("abort", cutOff));

    child.stdout?.on("data", (chunk: Buffer) => {
      hash.update(chunk);
      log.add(chunk);
    });
    child.stdio[3]?.on("error", () => {});
    child.on("error", (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.on("exit", () => {
      ms = Date.now() - started;
      clearTimeout(timer);
      signalGroup("SIGKILL");
      child.stdio[3]?.destroy();
      // A daemon that left the group could hold the pipe open for ever.
      timer = setTimeout(() => child.stdout?.destroy(), GRACE_MS);
    });
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      const exit = timedOut ? TIMED_OUT : shellStatus(code, signal);
      resolve({ exit, timedOut, ms, digest: hash.digest("hex"), output: log.text() });
    });
  });
}
