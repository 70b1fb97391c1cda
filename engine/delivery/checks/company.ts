import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { readText } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import { lastBeat } from "../../system/process/alive.ts";
import { canWatchPorts, portWatcher } from "../../system/process/ports.ts";
import { sleep } from "../../system/sleep.ts";
import { companyFor, isInDoubt } from "../../team/checks/company.ts";
import { type CheckRun, hasPassed } from "../../team/checks/run.ts";

const WATCH_MS = 25;

type Outcome = Pick<CheckRun, "exit" | "flaw" | "listened">;

/** Each running check holds one seat. One that needs them all holds the door, so that no other comes in meanwhile. */
function seatsOf({ team, settings }: Session): { door: string; seats: string[] } {
  const seats = Array.from({ length: settings.MaxParallelRuns }, (_, at) => team.paths.lock(`Seat${at + 1}`));
  return { door: team.paths.lock("Door"), seats };
}

function alone<T>(session: Session, run: () => Promise<T>): Promise<T> {
  const { door, seats } = seatsOf(session);
  return [door, ...seats].reduceRight((inner, lock) => () => withLock([lock], PATIENT_MS, inner), run)();
}

async function watched<T extends Outcome>(
  session: Session,
  folder: string,
  run: () => Promise<T>,
): Promise<{ result: T; inDoubt: boolean }> {
  const { door, seats } = seatsOf(session);
  const latest = `${door}.latest`;
  await withLock([door], PATIENT_MS, async () => {});
  return withLock(seats, PATIENT_MS, async (index) => {
    const [began, mark, others] = [Date.now(), randomUUID(), seats.toSpliced(index, 1)];
    replaceFile(latest, mark);
    const foundCompany = others.some((seat) => existsSync(seat));
    const hasCompany = (): boolean => foundCompany || readText(latest) !== mark;
    const hasListened = portWatcher(folder);
    let listened = false;
    const timer = setInterval(() => {
      listened ||= hasCompany() && hasListened();
      if (listened) replaceFile(`${seats[index]}.listening`, "");
    }, WATCH_MS);
    const result = await run().finally(() => clearInterval(timer));
    const hadCompany = hasCompany();
    // The others may not have looked since they opened a port.
    if (hadCompany) await sleep(2 * WATCH_MS);
    const otherListened = others.some((seat) => lastBeat(`${seat}.listening`) >= began);
    const inDoubt = isInDoubt({ passed: hasPassed(result), hadCompany, otherListened });
    return { result: { ...result, listened: listened || undefined }, inDoubt };
  });
}

/** Runs a check in a folder so that no other check decides its result. It may run twice. */
export async function undisturbed<T extends Outcome>(
  session: Session,
  folder: string,
  check: Pick<CheckRun, "command" | "isolated">,
  run: () => Promise<T>,
): Promise<T> {
  const machine = { keepsApart: session.caller.sandbox?.keepsApart?.() ?? false, canWatchPorts: canWatchPorts() };
  const company = companyFor(session.state, check, machine);
  if (company !== "watched") return company === "any" ? run() : alone(session, run);
  const { result, inDoubt } = await watched(session, folder, run);
  if (!inDoubt) return result;
  session.progress("Another check ran at the same time and may have decided that, so it runs again alone.");
  return { ...(await alone(session, run)), listened: result.listened };
}
