import { join } from "node:path";
import { sha256 } from "../../digest.ts";
import { cannotAnswer, Exit, Failure } from "../../failure.ts";
import type { Caller, Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { readCache, readInput, withFile } from "../../system/files/read.ts";
import { removeFile, replaceFile } from "../../system/files/write.ts";
import { lastBeat, seemsAlive } from "../../system/process/alive.ts";
import { beating, forgetBeat } from "../../system/process/heartbeat.ts";
import { startDetached } from "../../system/process/own.ts";
import { sleep } from "../../system/sleep.ts";
import { isOutdated, type JobEnd, termsOfChecks } from "../../team/checks/outdated.ts";
import type { Command } from "./command.ts";
import { type CommandOutcome, type Input, type PlainOutcome, perform, plainOutcome, withSession } from "./execute.ts";
import { filesNamed } from "./signature.ts";

/** Gives the background process the path that its job's files start with. */
export const JOB_VARIABLE = "TEAMWORK_JOB";
/** Tells it who called, which the hook may have forgotten by the time that it starts. */
export const CALLER_VARIABLE = "TEAMWORK_JOB_CALLER";

const UNCLAIMED_RESULT_MS = 60 * 60_000;

export type JobResult = PlainOutcome & JobEnd;

/** A hash of the command, its input, who acts and the code that it runs on. `read` is its piped or sent input. */
export async function jobIdentity(command: Command, input: Input, session: Session, read: unknown): Promise<string> {
  await command.prepare?.(input, session);
  const terms = command.isCheck && termsOfChecks(session);
  return sha256(JSON.stringify([command.name, input, read, session.by, terms, await command.about?.(input, session)]));
}

/** Runs the command, and notes how things stood as it ended. */
export async function performJob(command: Command, input: Input, caller: Caller): Promise<JobResult> {
  const outcome = plainOutcome(await perform(command, input, caller));
  const endOf = (session: Session): JobEnd => ({ seq: session.team.head.seq, terms: termsOfChecks(session) });
  return { ...outcome, ...(await withSession(command, input, caller, endOf).catch(() => ({ seq: 0, terms: "" }))) };
}

export function stillRunning(): Failure {
  const hint = "Run the same command again for its result.";
  return new Failure(Exit.running, "still-running", "It is still running, in the background.", hint);
}

/**
 * Does a slow command's work in a process of its own, and waits a while for it. The same command on the same code
 * finds that job again and gets its result, once.
 */
export async function awaitJob(
  command: Command,
  input: Input,
  caller: Caller,
  seconds: number,
): Promise<CommandOutcome> {
  const deadline = Date.now() + seconds * 1000;
  const text = filesNamed(command, input).includes("-") ? readInput("-") : "";
  const job = await withSession(command, input, caller, async (session) => {
    const identity = await jobIdentity(command, input, session, text);
    const name = join(session.team.paths.runtime, "Jobs", `Job${identity.slice(0, 24)}`);
    const kept = readCache<JobResult>(`${name}.json`);
    if (kept && isOutdated(session, input, kept)) for (const end of ["json", "alive"]) removeFile(`${name}.${end}`);
    return name;
  });
  const [alive, result] = [`${job}.alive`, `${job}.json`];
  const worker = await withLock([`${job}.lock`], PATIENT_MS, async () => {
    if (seemsAlive(alive, PATIENT_MS) || Date.now() - lastBeat(result) < UNCLAIMED_RESULT_MS) return;
    removeFile(result);
    replaceFile(alive, "");
    replaceFile(`${job}.input`, text);
    const env = { ...caller.env, [JOB_VARIABLE]: job, [CALLER_VARIABLE]: JSON.stringify(caller.madeBy) };
    const started = withFile(`${job}.input`, "r", (stdin) =>
      startDetached(process.argv.slice(2), { cwd: caller.cwd, env, stdio: [stdin, "ignore", "ignore"] }),
    );
    removeFile(`${job}.input`);
    return started;
  });

  for (;;) {
    const gone = worker?.hasEnded() || !seemsAlive(alive, PATIENT_MS);
    const found = readCache<JobResult>(result);
    if (found) {
      for (const path of [result, alive]) removeFile(path);
      return { ...found, text: () => found.text };
    }
    if (gone) {
      forgetBeat(alive);
      throw cannotAnswer(
        "job-lost",
        "The background run ended without a result for this caller.",
        "Run the command again.",
      );
    }
    if (Date.now() >= deadline) throw stillRunning();
    await sleep(15);
  }
}

/** Runs in the background process that `awaitJob` starts, and leaves the result in a file. */
export async function doJob(job: string, command: Command, input: Input, caller: Caller): Promise<void> {
  const result = await beating(`${job}.alive`, () => performJob(command, input, caller));
  replaceFile(`${job}.json`, JSON.stringify(result));
}
