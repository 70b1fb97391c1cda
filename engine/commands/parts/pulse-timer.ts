import { dirname } from "node:path";
import { secondsIn } from "../../automation/schedules/definition.ts";
import { runDueSchedules } from "../../automation/schedules/due.ts";
import { continueWaitingRuns } from "../../automation/workflows/drivers.ts";
import { asFailure, badInput, Failure, failureText } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { BackgroundWork } from "../../system/background-work.ts";
import { engineEntry } from "../../system/package.ts";
import { sleep } from "../../system/sleep.ts";
import { shellWord } from "../../text.ts";

/** What the pulse does for people who run no supervisor. */

const MOST_SECONDS = 86_400;

export function intervalOf(typed: string): number {
  const seconds = secondsIn(/^[\d.]+$/.test(typed) ? `${typed}m` : typed) ?? 0;
  if (seconds >= 1 && seconds <= MOST_SECONDS) return seconds;
  throw badInput("--every is not a time from 1s to 1d.", "Give one, such as --every 5m.");
}

/** Continues waiting workflow runs and runs due schedules. Returns when the next schedule is due. */
export async function runDue(
  session: Session,
  startup = false,
  underWay?: BackgroundWork,
): Promise<number | undefined> {
  await session.team.refresh();
  await continueWaitingRuns(session);
  return runDueSchedules(session, { startup, underWay });
}

/** Goes on until it is interrupted. It also wakes between pulses for a schedule that is due. */
export async function keepPulsing(session: Session, seconds: number, pulse: () => Promise<string>): Promise<never> {
  const tell = (text: string): void => session.caller.narrate?.(`${new Date().toISOString().slice(0, 19)}Z ${text}`);
  const tellFailure = (failure: Failure): void => tell(failureText(failure));
  const underWay = new BackgroundWork((error) => error && tellFailure(asFailure(error)));
  for (let pulseAt = 0, startup = true; ; startup = false) {
    let due: number | undefined;
    const isPulseDue = Date.now() >= pulseAt;
    if (isPulseDue) pulseAt = Date.now() + seconds * 1000;
    try {
      due = await runDue(session, startup, underWay);
      if (isPulseDue) tell(await pulse());
    } catch (error) {
      if (!(error instanceof Failure) || startup) throw error;
      tellFailure(error);
    }
    await sleep(Math.max(0, Math.min(pulseAt, due ?? pulseAt) - Date.now()));
  }
}

/** Cron counts steps within the hour or the day, so an interval is rounded down to one that divides them. */
function cronTimes(seconds: number): string {
  const step = (amount: number, whole: number): string => {
    let size = Math.max(1, Math.floor(amount));
    while (whole % size !== 0) size--;
    return size === 1 ? "*" : `*/${size}`;
  };
  if (seconds < 3600) return `${step(seconds / 60, 60)} * * * *`;
  return seconds < MOST_SECONDS ? `0 ${step(seconds / 3600, 24)} * * *` : "0 0 * * *";
}

/** Cron's own PATH is nearly empty, and it reads a bare % as the end of the command. */
export function crontabLine({ team, caller }: Session, seconds: number): string {
  const quote = (word: string): string => shellWord(word).replaceAll("%", "'\\%'");
  const [node, entry, root, name] = [process.execPath, engineEntry(), team.project.root, team.name].map(quote);
  const path = quote(caller.env.PATH ?? dirname(process.execPath));
  return `${cronTimes(seconds)} PATH=${path} ${node} ${entry} pulse --commit --tend --project ${root} --team ${name} >/dev/null`;
}
