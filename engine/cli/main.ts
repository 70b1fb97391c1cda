import { failureOutcome, type Outcome, parseInput, perform } from "../commands/execute.ts";
import { asFailure, Exit, unanswerable } from "../failure.ts";
import { isUnderHost } from "../hosts/detect.ts";
import type { Caller } from "../project/session.ts";
import { print, progress, say, tell } from "./output.ts";
import { parseArguments } from "./parse.ts";

/** Hosts cut a command off after about two minutes. */
const HOST_WAIT_SECONDS = 90;

function secondsToWait(typed: string | undefined): number | undefined {
  if (typed === undefined) return isUnderHost(process.env) ? HOST_WAIT_SECONDS : undefined;
  if (/^\d+(\.\d+)?$/.test(typed)) return Number(typed);
  throw unanswerable("bad-input", "--wait is not a number of seconds.", "Give one, such as --wait 90.");
}

async function main(argv: string[]): Promise<void> {
  // Until the arguments are understood, a look is the only way to know how to report that they were not.
  let json = argv.includes("--json");
  let outcome: Outcome;
  try {
    const parsed = await parseArguments(argv);
    if ("help" in parsed) return print({ exit: Exit.yes, failed: false, json: parsed, text: () => parsed.help }, json);
    const { command, shape, given } = parsed;
    const { json: asJson = false, wait, ...globals } = parsed.globals;
    json = asJson;
    const input = parseInput(command, given, shape);
    const caller: Caller = { ...globals, cwd: process.cwd(), env: process.env, progress, narrate: json ? tell : say };
    const work = (): Promise<Outcome> => perform(command, input, caller);

    // Standard input cannot follow a command into the background.
    const slow = command.effect === "runs" && (command.slow?.(input) ?? true) && !Object.values(input).includes("-");
    const seconds = slow ? secondsToWait(wait) : undefined;
    if (seconds === undefined) outcome = await work();
    else {
      const { awaitJob, doJob, JOB_VARIABLE } = await import("./background.ts");
      const job = process.env[JOB_VARIABLE];
      delete process.env[JOB_VARIABLE];
      if (job) return await doJob(job, work);
      outcome = await awaitJob(command, input, caller, seconds);
    }
  } catch (error) {
    outcome = failureOutcome(asFailure(error));
  }
  print(outcome, json);
  process.exitCode = outcome.exit;
}

void main(process.argv.slice(2));
