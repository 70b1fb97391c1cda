import { spawn } from "node:child_process";
import { join } from "node:path";
import { sha256 } from "../digest.ts";
import { Exit, type ExitCode, Failure, unanswerable } from "../failure.ts";
import { beating, forgetBeat } from "../files/heartbeat.ts";
import { lastBeat, seemsAlive } from "../files/liveness.ts";
import { PATIENT_MS, withLock } from "../files/lock.ts";
import { readCache, readInput } from "../files/read.ts";
import { removeFile, replaceFile } from "../files/write.ts";
import type { TeamPaths } from "../project/paths.ts";
import type { Caller } from "../project/session.ts";
import { sleep } from "../sleep.ts";
import type { Command } from "./command.ts";
import { type Input, type Outcome, withSession } from "./execute.ts";

/** Names the job's files to the process that does its work. */
export const JOB_VARIABLE = "TEAMWORK_JOB";

const UNCLAIMED_RESULT_MS = 60 * 60_000;

interface Result extends Omit<Outcome, "text"> {
  text: string;
  exit: ExitCode;
}

/** A job that a sandboxed lane leaves for its supervisor to do. */
export interface Errand {
  command: string;
  input: Input;
  by: string;
  /** Where its relative paths start. */
  cwd: string;
}

export function jobsFolder(paths: TeamPaths): string {
  return join(paths.runtime, "Jobs");
}

/**
 * Does a slow command's work in a process of its own, and waits a while for it. The same command on the same code
 * finds that job again and gets its result, once.
 */
export async function awaitJob(command: Command, given: Input, caller: Caller, seconds: number): Promise<Outcome> {
  const deadline = Date.now() + seconds * 1000;
  // Standard input cannot follow a command into another process, so it goes by way of a file.
  const piped = Object.keys(given).find((key) => given[key] === "-");
  const text = piped && readInput("-");
  const { job, by } = await withSession(command, given, caller, async (session) => {
    const identity = [command.name, given, text, session.by, await command.about?.(given, session)];
    return {
      job: join(jobsFolder(session.team.paths), `Job${sha256(JSON.stringify(identity)).slice(0, 24)}`),
      by: session.by,
    };
  });
  const { taskPrefix: _, ...input } = piped ? { ...given, [piped]: `${job}.input` } : given;
  const [alive, result] = [`${job}.alive`, `${job}.json`];
  let died = false;
  await withLock([`${job}.lock`], PATIENT_MS, async () => {
    if (seemsAlive(alive, PATIENT_MS) || Date.now() - lastBeat(result) < UNCLAIMED_RESULT_MS) return;
    removeFile(result);
    replaceFile(alive, "");
    if (text) replaceFile(`${job}.input`, text);
    if (caller.env.TEAMWORK_SANDBOXED)
      return replaceFile(
        `${job}.errand`,
        JSON.stringify({ command: command.name, input, by, cwd: caller.cwd } satisfies Errand),
      );
    const worker = spawn(process.execPath, process.argv.slice(1), {
      cwd: caller.cwd,
      env: { ...caller.env, [JOB_VARIABLE]: job },
      detached: true,
      stdio: "ignore",
    });
    worker.on("exit", () => {
      died = true;
    });
    worker.unref();
  });

  for (;;) {
    const gone = died || !seemsAlive(alive, PATIENT_MS);
    const found = readCache<Result>(result);
    if (found) {
      for (const path of [result, alive, `${job}.input`]) removeFile(path);
      return { ...found, text: () => found.text };
    }
    if (gone) {
      forgetBeat(alive);
      throw unanswerable(
        "job-lost",
        "The background run ended without a result for this caller.",
        "Run the command again.",
      );
    }
    if (Date.now() >= deadline)
      throw new Failure(
        Exit.running,
        "still-running",
        "It is still running, in the background.",
        "Run the same command again for its result.",
      );
    await sleep(15);
  }
}

/** The other side of `awaitJob`. */
export async function doJob(job: string, work: () => Promise<Outcome>): Promise<void> {
  const outcome = await beating(`${job}.alive`, work);
  replaceFile(`${job}.json`, JSON.stringify({ ...outcome, text: outcome.text() } satisfies Result));
}
