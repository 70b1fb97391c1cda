import { type CleanCheckout, withCleanCheckout } from "../evidence/clean-checkout.ts";
import { type GateRun, runGatesIn } from "../evidence/gates.ts";
import { describeFailures, failedRuns } from "../evidence/runner.ts";
import { Failure, refusal } from "../failure.ts";
import { PATIENT_MS, withLock } from "../files/lock.ts";
import { moveBase } from "../git/move-base.ts";
import { baseTip, type Revision } from "../git/revisions.ts";
import type { Session } from "../project/session.ts";
import type { TeamEvent } from "../team/events.ts";
import {
  type Approved,
  decideFlip,
  decideLanded,
  decideRedBase,
  findApproved,
  landingWait,
  RED_BASE,
} from "../team/review/landing.ts";
import { findTask } from "../team/tasks/lookup.ts";
import { selfcheckCommand } from "../team/tasks/next-step.ts";
import type { Decide } from "../team/turn.ts";
import { lines } from "../text.ts";
import { archiveBranch, retireBranch } from "./branches.ts";
import { requirePinnedTip } from "./review.ts";
import { settleLandings } from "./settle.ts";
import { squash } from "./squash.ts";

export interface Landing {
  runs: GateRun[];
  /** What was kept, or filed, along the way. */
  notes: string[];
}

const MOST_ATTEMPTS = 5;

/** Lands an approved task as one commit whose tree has passed the gates. Throws where it goes back or must wait. */
export async function land(session: Session, id: string, fresh = false): Promise<Landing> {
  const { team } = session;
  // A landing that died after its move still holds the lock, and there is no need to wait that out.
  await session.settle();
  if (findTask(session.state, id).status === "done") return { runs: [], notes: [] };
  return withLock([team.paths.lock("Landing")], PATIENT_MS, async () => {
    await team.refresh();
    await settleLandings(team);
    const landing: Landing = { runs: [], notes: [] };
    if (findTask(session.state, id).status === "done") return landing;
    const task = { ...findApproved(session.turn(), id) };
    const wait = landingWait(session.turn(), task);
    if (wait) throw await keepWaiting(session, task, wait);

    if (task.submission.commit === undefined) {
      await session.commit((turn) => decideLanded(turn, findApproved(turn, id, task.approval.seq).id));
      if (task.branch) await archiveBranch(team, id);
      return landing;
    }
    await requirePinnedTip(session, task);
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      const onto = await baseTip(team.project.root, session.settings.Base);
      const commit = await withCleanCheckout(session, onto, (checkout) =>
        buildAndGate(session, checkout, onto, task, landing, fresh),
      );
      if (commit === undefined || !(await moveBaseTo(session, task, onto, commit, landing))) continue;
      const kept = await retireBranch(team, id, task.submission.commit);
      return kept ? { ...landing, notes: [...landing.notes, kept] } : landing;
    }
    throw await keepWaiting(session, task, {
      reason: `${session.settings.Base} moved during each of ${MOST_ATTEMPTS} attempts.`,
    });
  });
}

/** The squash commit, once every gate has passed on it; nothing where the gates changed meanwhile. */
async function buildAndGate(
  session: Session,
  checkout: CleanCheckout,
  onto: Revision,
  task: Approved,
  landing: Landing,
  fresh: boolean,
): Promise<string | undefined> {
  const squashed = await squash(session, checkout, onto, task).catch(async (error) => {
    throw error instanceof Failure
      ? await keepWaiting(session, task, { reason: `${error.message} ${error.hint}`, detail: error.detail })
      : error;
  });
  if ("trouble" in squashed) {
    throw await (squashed.trouble === "author"
      ? sendBack(session, task, "conflict", squashed)
      : keepWaiting(session, task, squashed));
  }
  if ("failedSetup" in squashed) throw await placeBlame(session, checkout, onto, task, [squashed.failedSetup]);
  const gates = JSON.stringify(session.state.gates.list);
  const first = await runGatesIn(session, checkout, { task: task.id, fresh });
  landing.runs = failedRuns(first).length === 0 ? first : await retryFailures(session, checkout, task, first, landing);
  const red = failedRuns(landing.runs);
  if (red.length > 0) throw await placeBlame(session, checkout, onto, task, red);
  return gates === JSON.stringify(session.state.gates.list) ? squashed.revision.commit : undefined;
}

/** What fails on the merged tree is the work's fault, unless all of it fails on the base alone too. */
async function placeBlame(
  session: Session,
  checkout: CleanCheckout,
  onto: Revision,
  task: Approved,
  red: GateRun[],
): Promise<Failure> {
  const { Base } = session.settings;
  const detail = describeFailures(red);
  const onBase = task.trouble === RED_BASE ? [] : await failuresOn(session, checkout, onto, task.id);
  if (!red.every((run) => onBase.some(({ gate }) => gate === run.gate)))
    return sendBack(session, task, "gate", { reason: `It fails the gates once merged with ${Base}.`, detail });
  const reason = `${Base} fails its gates by itself; a P0 task is open to repair it.`;
  return keepWaiting(session, task, { reason, detail }, (turn) =>
    decideRedBase(turn, onto.commit, describeFailures(onBase)),
  );
}

async function failuresOn(
  session: Session,
  checkout: CleanCheckout,
  revision: Revision,
  task: string,
): Promise<GateRun[]> {
  await checkout.switchTo(revision);
  const failedSetup = await checkout.prepare(task);
  return failedSetup ? [failedSetup] : failedRuns(await runGatesIn(session, checkout, { task, fresh: true }));
}

/** Each failed gate gets one more try. One that flips is recorded, and one task is filed for it. */
async function retryFailures(
  session: Session,
  checkout: CleanCheckout,
  task: Approved,
  first: GateRun[],
  landing: Landing,
): Promise<GateRun[]> {
  const failed = failedRuns(first);
  const setupFailed = failed[0]?.purpose === "setup";
  const only = setupFailed
    ? undefined
    : session.state.gates.list.filter(({ name }) => failed.some(({ gate }) => gate === name));
  const second = await runGatesIn(session, checkout, { task: task.id, only, fresh: !setupFailed });
  if (setupFailed) return second;
  for (const before of failed) {
    const after = second.find((run) => run.gate === before.gate && run.exit === 0);
    if (!after?.gate) continue;
    const { gate } = after;
    await session.commit((turn) =>
      decideFlip(turn, task.id, gate, [before.run, after.run], describeFailures([before])),
    );
    landing.notes.push(`The gate ${gate} failed and then passed; a task is open for it.`);
  }
  return first.map((run) => second.find(({ gate }) => gate === run.gate) ?? run);
}

/** Returns false where the base had moved. The record before the move is what lets a crash after it be settled. */
async function moveBaseTo(
  session: Session,
  task: Approved,
  onto: Revision,
  commit: string,
  { runs }: Landing,
): Promise<boolean> {
  const { id, approval } = task;
  await session.commit((turn) => [
    {
      type: "landing.prepared",
      task: findApproved(turn, id, approval.seq).id,
      commit,
      runs: runs.map(({ run }) => run),
    },
  ]);
  const move = await moveBase(session.team.project, session.settings.Base, onto.commit, commit);
  if (move.outcome === "in-the-way") throw await keepWaiting(session, task, move);
  if (move.outcome === "moved") await session.commit((turn) => decideLanded(turn, id, commit));
  return move.outcome === "moved";
}

interface Trouble {
  reason: string;
  detail?: string;
  fix?: string;
}

/** Something outside the work is in the way: the task stays in review, approved. */
async function keepWaiting(
  session: Session,
  task: Approved,
  { reason, detail, fix }: Trouble,
  also?: Decide,
): Promise<Failure> {
  await session.commit((turn): TeamEvent[] => {
    const known = findApproved(turn, task.id, task.approval.seq).reason === reason && !turn.state.landings[task.id];
    return [...(known ? [] : [{ type: "landing.waiting", task: task.id, reason } as const]), ...(also?.(turn) ?? [])];
  });
  const hint = `Once that is cleared${fix ? ` (\`${fix}\`)` : ""}, run \`teamwork pr merge --pr ${task.pr} --by ${session.by}\`.`;
  return refusal("landing-waits", `${task.id} is approved, and waits to land. ${reason}`, hint).with({ detail });
}

/** The work does not fit the base as it is now. That is not a failed review. */
async function sendBack(
  session: Session,
  task: Approved,
  cause: "conflict" | "gate",
  { reason, detail }: Trouble,
): Promise<Failure> {
  await session.commit((turn) => [
    {
      type: "task.returned",
      task: findApproved(turn, task.id, task.approval.seq).id,
      cause,
      detail: lines(reason, detail),
    },
  ]);
  const hint = `${task.owner} runs \`teamwork branch sync ${task.id} --by ${task.owner}\`, fixes it, and runs \`${selfcheckCommand(task)}\`.`;
  return refusal(`landing-${cause}`, `${task.id} did not land, and is back with ${task.owner}. ${reason}`, hint).with({
    detail,
  });
}
