import { Failure } from "../../failure.ts";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import { isAncestor } from "../../system/git/revisions.ts";
import { maskOutput } from "../../system/secrets/mask.ts";
import { sleep } from "../../system/sleep.ts";
import { causeAndEnd } from "../../team/checks/cause.ts";
import { type CiReading, ciResultOf, decideCi, RED_CI } from "../../team/remote/rules.ts";
import type { CiJob, CiResult } from "../../team/remote/state.ts";
import { taskAbout } from "../../team/tasks/lookup.ts";
import { count, indent, lines, oneLine, short } from "../../text.ts";
import type { ForgeCiJob } from "./forge/forge.ts";
import { lastLander } from "./owners.ts";
import { openForge } from "./pulls.ts";

interface CiReport {
  host: string;
  commit: string;
  result: CiResult;
  jobs: CiJob[];
  /** The open task that mends a red run. */
  task?: string;
  /** The base has moved on since that commit was pushed. */
  unshipped: boolean;
}

const MOST_LOGS = 3;
const EXCERPT_LINES = 40;
const EXCERPT_CHARS = 4000;
const LONGEST_POLL_MS = 20_000;
/** How long to wait for the forge to create the first CI job, before deciding that there is none. */
const FIRST_JOB_MS = 120_000;

async function excerptOf(job: ForgeCiJob): Promise<string> {
  const log = await job.log?.().catch((error) => {
    if (error instanceof Failure) return `Its log is ${error.message}`;
    throw error;
  });
  const end = causeAndEnd(await maskOutput(log ?? ""), EXCERPT_LINES, EXCERPT_CHARS);
  return lines(`Job: ${job.name}`, job.url, end !== "" && indent(end, "    "));
}

/** For a red run it fetches the logs. */
export async function readingOf(root: string, commit: string, given: readonly ForgeCiJob[]): Promise<CiReading> {
  const found = given.map((job) => ({ ...job, name: oneLine(job.name, 200), url: job.url && oneLine(job.url, 500) }));
  const failed = found.filter(({ result }) => result === "failed").slice(0, MOST_LOGS);
  const blame =
    failed.length === 0
      ? undefined
      : { role: await lastLander(root, commit), excerpts: await Promise.all(failed.map(excerptOf)) };
  return { commit, jobs: found.map(({ name, result, url }) => ({ name, result, url })), blame };
}

/** Reads and records CI for the newest commit of the base that the remote has. With `waitMs`, until every job has ended. */
export async function readCi(session: Session, waitMs: number): Promise<CiReport> {
  const { root } = session.team.project;
  const { base } = session;
  const [{ forge, tip: theirs }, { commit: ours }] = await Promise.all([openForge(session), base.tip()]);
  const commit = (await isAncestor(root, ours, theirs)) ? ours : theirs;

  const started = Date.now();
  let found: ForgeCiJob[];
  for (let pause = 500; ; pause = Math.min(pause * 2, LONGEST_POLL_MS)) {
    found = await forge.jobs(commit, base.name);
    const running = found.filter(({ result }) => result === "pending").length;
    const left = (found.length === 0 ? Math.min(waitMs, FIRST_JOB_MS) : waitMs) - (Date.now() - started);
    if (left <= 0 || (found.length > 0 && running === 0)) break;
    session.progress(`Waiting for ${running ? count(running, "job") : "CI to start"} at ${short(commit)}`);
    await sleep(Math.min(pause, left));
  }

  const reading = await readingOf(root, commit, found);
  const { jobs, blame } = reading;
  const fingerprint = await fingerprintOf(root, commit);
  await session.commit((turn) => decideCi(turn, reading, fingerprint));
  const task = blame && taskAbout(session.turn(), RED_CI)?.id;
  return { host: forge.name, commit, result: ciResultOf(jobs), jobs, task, unshipped: commit !== ours };
}
