import type { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { Answer } from "../../team/checks/reuse.ts";
import { failedRuns } from "../../team/checks/run.ts";
import { RED_BASE } from "../../team/gates/base.ts";
import { type Approved, decideFlakyGate } from "../../team/landing/rules.ts";
import type { CleanCheckout } from "../checks/clean-checkout.ts";
import { runGatesIn } from "../checks/gates.ts";
import { filingRepair } from "../checks/red-base.ts";
import { describeFailures } from "../checks/runner.ts";
import { keepWaiting, sendBack } from "./setbacks.ts";

/** What fails on the merged tree is the work's fault, unless all of it fails on the base alone too. */
export async function placeBlame(
  session: Session,
  checkout: CleanCheckout,
  onto: Revision,
  task: Approved,
  red: Answer[],
): Promise<Failure> {
  const { base } = session;
  const detail = describeFailures(red);
  const onBase = task.trouble === RED_BASE ? [] : await failuresOn(session, checkout, onto, task.id);
  if (!red.every((run) => onBase.some(({ gate }) => gate === run.gate)))
    return sendBack(session, task, "gate", { reason: `It fails the gates once merged with ${base.name}.`, detail });
  const reason = `${base.name} fails its gates by itself; a P0 task is open to repair it.`;
  return keepWaiting(session, task, { reason, detail }, await filingRepair(session, onto.commit, onBase));
}

async function failuresOn(
  session: Session,
  checkout: CleanCheckout,
  revision: Revision,
  task: string,
): Promise<Answer[]> {
  await checkout.switchTo(revision);
  const failedSetup = await checkout.prepare(task);
  return failedSetup ? [failedSetup] : failedRuns(await runGatesIn(session, checkout, { task, fresh: true }));
}

/** Each failed gate gets one more try, from a clean checkout. One that flips is recorded, and one task is filed for it. */
export async function retryFailures(
  session: Session,
  checkout: CleanCheckout,
  task: Approved,
  first: Answer[],
  notes: string[],
): Promise<Answer[]> {
  const failed = failedRuns(first);
  await checkout.reset();
  const second = await runGatesIn(session, checkout, { task: task.id });
  if (failed[0]?.purpose === "setup") return second;
  for (const before of failed) {
    const after = second.find((run) => run.gate === before.gate && run.flaky);
    if (!after?.gate) continue;
    const { gate } = after;
    await session.commit((turn) =>
      decideFlakyGate(turn, task.id, gate, [before.run, after.run], describeFailures([before])),
    );
    notes.push(`The gate ${gate} both failed and passed; a task is open for it.`);
  }
  return first.map((run) => second.find(({ gate }) => gate === run.gate) ?? run);
}
