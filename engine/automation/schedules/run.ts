import { join } from "node:path";
import { runAndRecord } from "../../delivery/checks/runner.ts";
import { withProjectFolder } from "../../delivery/checks/trial-checkout.ts";
import { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { readText } from "../../system/files/read.ts";
import { decideSend } from "../../team/messages/inbox.ts";
import type { ScheduleResult } from "../../team/schedules/state.ts";
import type { Turn } from "../../team/turn.ts";
import { fill } from "../../team/workflows/templates.ts";
import { type ConditionInput, evaluate } from "./condition.ts";
import { EVERYONE, type Schedule } from "./definition.ts";

/** An agent pays for every byte of its inbox; the run's log has the rest. */
const MOST_OUTPUT_CHARS = 4000;

type ScheduleRun = ScheduleResult & { message?: string };

/** If no instance matches the target, the CEO gets the message, so that none is lost. */
function recipientsOf({ state }: Turn, target: string): string[] {
  const named = state.roster.instances.filter(({ name, role }) => [...EVERYONE, name, role].includes(target));
  return named.length > 0 ? named.map(({ name }) => name) : ["ceo"];
}

function messageOf({ name, message }: Schedule, { exitCode, output }: ConditionInput): string {
  const shown = output.length > MOST_OUTPUT_CHARS ? `…${output.slice(-MOST_OUTPUT_CHARS)}` : output;
  const values: Record<string, string> = { name, exitCode: String(exitCode), output: shown };
  const filled = message && fill(message, (key) => values[key]).trim();
  return filled || `The schedule ${name} gave exit ${exitCode}.\n${shown}`.trim();
}

/** Runs the command, and delivers the message where the condition holds or gives no answer. */
export async function runSchedule(session: Session, schedule: Schedule): Promise<ScheduleRun> {
  const { name, command, timeout, condition, target } = schedule;
  const { paths } = session.team;
  let seen: Omit<ScheduleRun, "delivered">;
  try {
    const run = await withProjectFolder(session, (path) =>
      runAndRecord(
        session,
        { path, actor: { instance: "ceo", work: "schedule" } },
        { purpose: "schedule", command, timeout },
      ),
    );
    const output = (readText(join(paths.logs, `${run.run}.log`)) ?? run.tail ?? "").trim();
    const facts = { exitCode: run.exit, output };
    const verdict = condition === undefined || evaluate(condition, facts);
    const error = typeof verdict === "string" ? `Its condition gave no answer: ${verdict}` : undefined;
    seen = { run: run.run, exitCode: run.exit, error, message: verdict ? messageOf(schedule, facts) : undefined };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    seen = { error: error.message, message: `The schedule ${name} could not run. ${error.hint}` };
  }
  const { message, ...result } = seen;
  const { delivered } = await session.decide((turn) => {
    const to = message === undefined ? [] : recipientsOf(turn, target);
    const sent = decideSend(turn, to, [message, result.error].filter(Boolean).join("\n"));
    return { delivered: to, events: [{ type: "schedule.ran", key: name, ...result, delivered: to }, ...sent] };
  });
  return { ...seen, delivered };
}
