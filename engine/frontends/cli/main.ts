import {
  type CommandOutcome,
  failureOutcome,
  HOST_WAIT_SECONDS,
  parseInput,
  perform,
} from "../../commands/core/execute.ts";
import { badInput, Exit } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { SOCKET_VARIABLE } from "../../project/supervision.ts";
import { hostSessions, isUnderHost } from "../../system/process/under-host.ts";
import { print, progress, say, tell, terminalScreen } from "./output.ts";
import { parseArguments } from "./parse.ts";

function secondsToWait(typed: string | undefined): number | undefined {
  const { env } = process;
  // Codex lets a long command run on while its agent waits, and its own sandbox would end a background job.
  if (typed === undefined) return isUnderHost(env) && !env.CODEX_THREAD_ID ? HOST_WAIT_SECONDS : undefined;
  if (/^\d+(\.\d+)?$/.test(typed)) return Number(typed);
  throw badInput("--wait is not a number of seconds.", "Give one, such as --wait 90.");
}

async function main(argv: string[]): Promise<void> {
  // If parsing fails, this guess decides whether the error is printed as JSON.
  let json = argv.includes("--json");
  let outcome: CommandOutcome;
  try {
    const parsed = await parseArguments(argv);
    if ("help" in parsed) return print({ exit: Exit.yes, failed: false, json: parsed, text: () => parsed.help }, json);
    const { command, shape, given } = parsed;
    const { json: asJson = false, wait, ...globals } = parsed.globals;
    json = asJson;
    const input = parseInput(command, given, shape);
    const caller: Caller = {
      ...globals,
      cwd: process.cwd(),
      env: process.env,
      progress,
      screen: terminalScreen(),
      warn: tell,
      narrate: json ? tell : say,
      serveBox: async (...terms) => new (await import("../box/server.ts")).SocketServer(...terms),
    };

    const { CLAUDE_CODE_SESSION_ID: session } = process.env;
    if (session && !command.needsNoTeam) {
      const { marksToFind, whoCalls } = await import("../../agents/hosts/calls.ts");
      caller.madeBy = whoCalls(caller, marksToFind(argv, caller.cwd), session);
    }

    const slow = command.slow?.(input) ?? (command.access.effect === "runs" && !command.onlyRecords?.(input));
    const seconds = slow ? secondsToWait(wait) : undefined;
    const socket = command.needsNoTeam ? undefined : process.env[SOCKET_VARIABLE];
    if (socket)
      outcome = await (await import("../box/client.ts")).askSupervisor(socket, command, input, caller, seconds);
    else if (seconds === undefined) outcome = await perform(command, input, caller);
    else {
      const { awaitJob, CALLER_VARIABLE, doJob, JOB_VARIABLE } = await import("../../commands/core/jobs.ts");
      const { [JOB_VARIABLE]: job, [CALLER_VARIABLE]: madeBy } = process.env;
      for (const name of [JOB_VARIABLE, CALLER_VARIABLE]) delete process.env[name];
      if (job) return await doJob(job, command, input, { ...caller, madeBy: madeBy && JSON.parse(madeBy) });
      outcome = await awaitJob(command, input, caller, seconds);
    }
    if (!socket && !outcome.failed && command.joins?.(input) && hostSessions(process.env).length > 0)
      await (await import("../hooks/joining.ts")).joinByVariable(caller, input.agent as string | undefined);
  } catch (error) {
    outcome = failureOutcome(error);
  }
  const text = json ? "" : outcome.text();
  if (json || text !== "") print({ ...outcome, text: () => text }, json);
  process.exitCode = outcome.exit;
}

void main(process.argv.slice(2));
