import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Readable } from "node:stream";
import { errorMessage } from "../../failure.ts";
import { type OwnedProcess, startOwned } from "../../system/process/own.ts";
import { maskText } from "../../system/secrets/mask.ts";
import { oneLine, printable } from "../../text.ts";
import { parseLine } from "../hosts/adapters/fields.ts";
import { guardLogout, laneEnvironment } from "../hosts/environment.ts";
import type { Host, HostEvent, Lane, LaneReport, LaneSpec } from "../hosts/host.ts";
import { clip, describe, LaneLog } from "./log.ts";
import { noticeVariables } from "./notice.ts";
import { type HostEnding, Progress } from "./progress.ts";

const MOST_LINE = 16 * 1024 * 1024;
const MOST_WORDS = 2000;

/** Whole lines, as many at a time as have arrived. What a line has beyond the limit is dropped. */
async function* linesOf(stream: Readable): AsyncGenerator<string[]> {
  let partial = "";
  for await (const chunk of stream.setEncoding("utf8") as AsyncIterable<string>) {
    const [first = "", ...rest] = chunk.split("\n");
    if (partial.length < MOST_LINE) partial += first;
    if (rest.length === 0) continue;
    const whole = [partial, ...rest];
    partial = whole.pop() ?? "";
    yield whole;
  }
  if (partial !== "") yield [partial];
}

class LaneRun {
  private readonly log: LaneLog;
  private owned?: OwnedProcess;
  readonly progress: Progress;
  /** The first reason to end the lane is the one reported. */
  private verdict?: HostEnding;
  private lastWords = "";
  private reply = "";

  constructor(
    private readonly host: Host,
    private readonly spec: LaneSpec,
  ) {
    this.log = new LaneLog(spec.logPath);
    this.progress = new Progress(spec.conversation);
  }

  end(verdict: HostEnding): void {
    this.verdict ??= verdict;
    this.owned?.endTree();
  }

  async run(): Promise<LaneReport> {
    const { host, spec, progress } = this;
    const started = Date.now();
    const { TEAMWORK_WORK: work, TEAMWORK_TASK: task } = spec.env;
    const heading = [spec.laneRun, host.name, work, task, spec.conversation?.id && "resumed"].filter(Boolean).join(" ");
    this.log.write(`== ${new Date(started).toISOString()} ${heading}`);
    const verdict = await this.follow().catch(
      (error): HostEnding => ({ ending: "failed", message: `Cannot run ${host.title}: ${errorMessage(error)}` }),
    );
    const ms = Date.now() - started;
    for (const entry of this.takeReply()) this.log.write(entry);
    const message = verdict.message && oneLine(await maskText(printable(clip(verdict.message, MOST_WORDS))), 500);
    await this.log.write(`== ${verdict.ending} after ${(ms / 1000).toFixed(1)} s${message ? `: ${message}` : ""}`);
    const model = progress.model ?? spec.model;
    return {
      ...verdict,
      message,
      ms,
      ...progress.usage,
      model,
      answered: host.readEvent && progress.answered && !progress.strayed,
      ...(progress.conversation && {
        conversation: { id: progress.conversation, cache: { ...progress.cache, model } },
      }),
    };
  }

  private async follow(): Promise<HostEnding> {
    const { host, spec } = this;
    const env = laneEnvironment(host, spec);
    if (spec.box && host.name !== "command") env.PATH = guardLogout(host, spec, env.PATH);
    Object.assign(env, noticeVariables(spec.scratch, env));
    const launch = host.launch(spec, env);
    const words = [...(spec.box?.words ?? []), host.path, ...launch.args];
    this.owned = startOwned(words, { cwd: spec.cwd, env: { ...env, ...launch.env } }, { withDaemons: true });
    const child = this.owned.child as ChildProcessWithoutNullStreams;
    child.stdin.on("error", () => {}).end(spec.packet);
    const reading = Promise.allSettled([this.read(child.stdout, true), this.read(child.stderr, false)]);
    const timeout = { ending: "timeout", message: `It was still running after ${spec.timeoutMs / 1000} s.` } as const;
    const timer = setTimeout(
      () => this.end(this.progress.providersTrouble ?? timeout),
      Math.min(spec.timeoutMs, 2 ** 31 - 1),
    );
    let imposed: HostEnding | undefined;
    child.on("exit", () => {
      imposed = this.verdict;
    });
    const status = await this.owned.exit.finally(() => clearTimeout(timer));
    await reading;
    const exit = status === 0 ? undefined : (child.signalCode ?? `exit code ${status}`);
    if (imposed) return imposed;
    if (host.readEvent) return this.progress.conclude(exit, this.lastWords.trim());
    return exit
      ? { ending: "failed", message: `The lane command ended with ${exit}. ${this.lastWords}`.trim() }
      : { ending: "finished" };
  }

  private async read(stream: Readable, hasEvents: boolean): Promise<void> {
    for await (const lines of linesOf(stream)) {
      const entries = lines.flatMap((line) => this.take(line, hasEvents));
      // Waiting here slows a flood of output down to the pace of the log, so memory stays flat.
      if (entries.length > 0) await this.log.write(entries.join("\n"));
    }
  }

  /** Acts on one line, and gives what the log shows of it. */
  private take(line: string, hasEvents: boolean): string[] {
    const { readEvent, readDiagnostic } = this.host;
    const json = hasEvents && readEvent ? parseLine(line) : undefined;
    if (json !== undefined) return (readEvent?.(json, Date.now()) ?? []).flatMap((event) => this.apply(event));
    const text = clip(line, MOST_WORDS);
    // A stack trace would push out the cause.
    if (readEvent && /^\s+at /.test(text)) return [];
    this.lastWords = [...this.lastWords.split("\n").slice(-2), text].join("\n").trim();
    for (const event of readDiagnostic?.(text) ?? []) this.apply(event);
    return [text];
  }

  private apply(event: HostEvent): string[] {
    const { progress, spec } = this;
    progress.add(event, Date.now());
    if (progress.hopeless) this.end(progress.hopeless);
    if (event.type === "used" && spec.maxUsd !== undefined && (progress.usage.usd ?? 0) > spec.maxUsd) {
      this.end({ ending: "failed", message: `It went over its budget of $${spec.maxUsd}.` });
    }
    if (event.type === "saying" && this.reply.length < MOST_LINE) this.reply += event.text;
    const entry = describe(event);
    return entry ? [...this.takeReply(), entry] : [];
  }

  /** A reply is logged whole, since a secret could span its pieces. */
  private takeReply(): string[] {
    const entry = describe({ type: "said", text: this.reply });
    this.reply = "";
    return entry ? [entry] : [];
  }
}

/** Starts the host at once, in a process group of its own. Nothing that it starts outlives it, or this process. */
export function startLane(host: Host, spec: LaneSpec): Lane {
  const lane = new LaneRun(host, spec);
  return { stop: () => lane.end({ ending: "stopped" }), usage: () => lane.progress.usage, done: lane.run() };
}
