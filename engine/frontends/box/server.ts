import type { Socket } from "node:net";
import { resolve } from "node:path";
import * as z from "zod/mini";
import type { Command } from "../../commands/core/command.ts";
import {
  type CommandOutcome,
  failureOutcome,
  type Input,
  parseInput,
  perform,
  plainOutcome,
  requireMayCall,
  withSession,
} from "../../commands/core/execute.ts";
import { type JobResult, jobIdentity, performJob, stillRunning } from "../../commands/core/jobs.ts";
import { mayBeSlow } from "../../commands/core/signature.ts";
import { cannotAnswer } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import type { Caller, Session } from "../../project/session.ts";
import { parseJson } from "../../system/input.ts";
import type { Actor, BoxServer } from "../../system/process/box.ts";
import { isOutdated } from "../../team/checks/outdated.ts";
import { findCommand } from "../catalog.ts";
import type { BoxAnswer } from "./client.ts";

/** Files grow by a third in base64. */
const MOST_CALL_BYTES = 2 * LIMITS.fromBox.most;

/** What a box sends to its supervisor. It does not say who sent it, since each box has a socket of its own. */
const callSchema = z.object({
  command: z.string(),
  input: z.record(z.string(), z.unknown()),
  cwd: z.string(),
  by: z.optional(z.string()),
  seconds: z.optional(z.number()),
  /** Standard input, and the files outside its checkout, which the supervisor will not read itself. In base64. */
  files: z.record(z.string(), z.string()),
});
export type BoxCall = z.infer<typeof callSchema>;

async function readCall(connection: Socket): Promise<BoxCall> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of connection.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MOST_CALL_BYTES)
      throw cannotAnswer("limit-input-file", `The call is ${LIMITS.fromBox.over}.`, "Put its files in your checkout.");
    chunks.push(chunk);
  }
  return parseJson(Buffer.concat(chunks).toString(), callSchema, "The call", "Use the teamwork command.");
}

/** Carries out the `teamwork` commands of one box, as the instance that the box was made for, whatever a call says. */
export class SocketServer implements BoxServer {
  /** Slow commands that outlasted their caller's wait. The same command gets the result, once. */
  private readonly jobs = new Map<string, Promise<JobResult>>();
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly session: Session,
    private readonly actor: Actor,
    private readonly checkout: string,
    private readonly before: () => Promise<void>,
  ) {}

  answer(connection: Socket): void {
    const warnings: string[] = [];
    connection.on("error", () => {});
    const answering = this.carryOut(connection, warnings)
      .then(plainOutcome)
      .catch((error) => plainOutcome(failureOutcome(error)))
      .then((outcome) => connection.end(JSON.stringify({ ...outcome, warnings } satisfies BoxAnswer)));
    this.track(answering);
  }

  async whenQuiet(): Promise<void> {
    while (this.underWay.size > 0) await Promise.allSettled(this.underWay);
  }

  private track(work: Promise<unknown>): void {
    this.underWay.add(work);
    void Promise.allSettled([work]).then(() => this.underWay.delete(work));
  }

  private async carryOut(connection: Socket, warnings: string[]): Promise<CommandOutcome> {
    const { session, checkout, actor } = this;
    const call = await readCall(connection);
    const command = await findCommand(call.command);
    const input = parseInput(command, call.input);
    const files = new Map(Object.entries(call.files).map(([name, content]) => [name, Buffer.from(content, "base64")]));
    const caller: Caller = {
      cwd: resolve(checkout, call.cwd),
      project: checkout,
      team: session.team.name,
      by: call.by,
      env: {
        ...session.caller.env,
        TEAMWORK_AGENT: actor.instance,
        TEAMWORK_WORK: actor.work,
        TEAMWORK_TASK: actor.task,
      },
      place: "box",
      box: { checkout, files },
      sandbox: session.caller.sandbox,
      warn: (line) => warnings.push(line),
    };
    requireMayCall(command, input, caller);
    await this.before();
    return mayBeSlow(command) && call.seconds !== undefined
      ? this.awaitJob(command, input, caller, call)
      : perform(command, input, caller);
  }

  private async awaitJob(command: Command, input: Input, caller: Caller, call: BoxCall): Promise<CommandOutcome> {
    const { files, seconds = 0 } = call;
    const { team } = this.session;
    const key = await withSession(command, input, caller, (session) => jobIdentity(command, input, session, files));
    const known = this.jobs.get(key);
    const job = known ?? performJob(command, input, caller);
    this.jobs.set(key, job);
    this.track(job);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<void>((settle) => {
      timer = setTimeout(settle, Math.min(seconds * 1000, 2 ** 31 - 1));
    });
    const result = await Promise.race([job, late]).finally(() => clearTimeout(timer));
    if (!result) throw stillRunning();
    this.jobs.delete(key);
    if (known) await team.refresh();
    if (known && isOutdated(team, input, result)) return this.awaitJob(command, input, caller, call);
    return { ...result, text: () => result.text };
  }
}
