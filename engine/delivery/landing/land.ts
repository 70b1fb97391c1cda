import { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { Answer } from "../../team/checks/reuse.ts";
import { failedRuns } from "../../team/checks/run.ts";
import {
  type Approved,
  areLast,
  decideLanded,
  findApproved,
  landingWait,
  preparingLandings,
  recordingLandings,
  requireMayLand,
  type SquashedTask,
} from "../../team/landing/rules.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import { pullOfTask } from "../../team/tracker/feedback.ts";
import { short } from "../../text.ts";
import { retireBranch, retireUnlanded } from "../branches/retire.ts";
import { type CleanCheckout, withCleanCheckout } from "../checks/clean-checkout.ts";
import { followProject } from "../checks/follow-project.ts";
import { runGatesIn } from "../checks/gates.ts";
import { filingRepair } from "../checks/red-base.ts";
import { describeFailures } from "../checks/runner.ts";
import { requirePinnedTip } from "../review/verdict.ts";
import { type Base, baseOf } from "./base.ts";
import { placeBlame, retryFailures } from "./blame.ts";
import { blockedBy, type Move } from "./move-branch.ts";
import { keepWaiting, sendBack } from "./setbacks.ts";
import { mergeOf, settle, settleLandings } from "./settle.ts";
import { squash } from "./squash.ts";

export interface Landing {
  runs: Answer[];
  /** What was kept, or filed, along the way. */
  notes: string[];
}

const MOST_ATTEMPTS = 5;

/** Lands an approved task as one commit whose tree has passed the gates. Throws where it goes back or must wait. */
export async function land(caller: Session, id: string, fresh = false): Promise<Landing> {
  const session = caller.forTask(id);
  const { team } = session;
  requireMayLand(session.turn(), findTask(session.state, id));
  // A landing that died after its move still holds the lock, and there is no need to wait that out.
  await session.settle();
  if (findTask(session.state, id).status === "done") return { runs: [], notes: [] };
  const landing: Landing = { runs: [], notes: [] };
  const { submission = {} } = findTask(session.state, id);
  const pinned = await withLock([team.paths.lock("Landing")], PATIENT_MS, () =>
    landExclusively(session, id, landing, fresh),
  );
  if (pinned === undefined) return landing;
  // Looking through a large worktree for work that must be kept is slow, and the next landing need not wait for it.
  const kept = await retireBranch(team, id, pinned);
  return {
    ...landing,
    notes: [...landing.notes, ...(kept ? [kept] : []), ...(await followProject(session, [submission]))],
  };
}

/** Gives the task's pinned commit, once the base holds it. */
async function landExclusively(
  session: Session,
  id: string,
  landing: Landing,
  fresh: boolean,
): Promise<string | undefined> {
  const { team } = session;
  await team.refresh();
  await settleLandings(team);
  if (findTask(session.state, id).status === "done") return undefined;
  const task = { ...findApproved(session.turn(), id) };
  const wait = landingWait(session.turn(), task);
  if (wait) throw await keepWaiting(session, task, wait);

  if (task.submission.commit === undefined) {
    await session.commit((turn) => decideLanded(turn, findApproved(turn, id, task.approval.seq).id));
    const kept = task.branch && (await retireUnlanded(team, task));
    if (kept) landing.notes.push(kept);
    return undefined;
  }
  await requirePinnedTip(session, task);
  const base = await baseOf(session);
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const move = await tryToLand(session, base, task, landing, fresh);
    if (move.outcome === "in-the-way") throw await keepWaiting(session, task, move);
    if (move.outcome === "overtaken") continue;
    await base.afterLanding(id);
    return task.submission.commit;
  }
  throw await keepWaiting(session, task, {
    reason: `${session.base.name} moved during each of ${MOST_ATTEMPTS} attempts.`,
  });
}

async function tryToLand(
  session: Session,
  base: Base,
  task: Approved,
  landing: Landing,
  fresh: boolean,
): Promise<Move> {
  const onHost =
    pullOfTask(session.state, task.id) && (await (await import("../remote/task-pull.ts")).beforeLanding(session, task));
  if (onHost && "outcome" in onHost) return onHost;
  const caughtUp = await base.catchUp();
  if (caughtUp.outcome !== "moved") return caughtUp;
  const onto = await session.base.tip();
  await settle(session.team, session.base, [task.id]);
  if (findTask(session.state, task.id).status === "done") return { outcome: "moved" };
  const merge = await mergeOf(session.team, session.base, task);
  const step = merge ? { task, commit: merge } : onHost && { task, commit: onHost.mergeCommit, byHand: true };
  if (step) return proveInPlace(session, onto, step, landing, fresh);
  const build = (checkout: CleanCheckout) => buildAndGate(session, checkout, onto, task, landing, fresh);
  const commit = await withCleanCheckout(session, onto, build, { isolated: areLast(session.turn(), [task.id]) });
  return commit === undefined ? { outcome: "overtaken" } : base.advance(onto, [{ task, commit }], landing.runs);
}

/** A host has merged the task into a tree that the gates never saw. It is done only once the base passes with it. */
async function proveInPlace(
  session: Session,
  tip: Revision,
  step: SquashedTask,
  landing: Landing,
  fresh: boolean,
): Promise<Move> {
  const red = await withCleanCheckout(session, tip, (checkout) => gate(session, checkout, step.task, landing, fresh));
  if (red.length > 0) {
    const reason = `The host merged it as ${short(step.commit)} on top of another change, and ${session.base.name} fails its gates; a P0 task is open to repair it.`;
    const repair = await filingRepair(session, tip.commit, red);
    throw await keepWaiting(session, step.task, { reason, detail: describeFailures(red) }, repair);
  }
  await session.commit(preparingLandings([step], landing.runs));
  await session.commit(recordingLandings([step], tip.commit));
  return { outcome: "moved" };
}

/** Runs the gates, a failed one twice, and gives those that still fail. */
async function gate(
  session: Session,
  checkout: CleanCheckout,
  task: Approved,
  landing: Landing,
  fresh: boolean,
): Promise<Answer[]> {
  const first = await runGatesIn(session, checkout, { task: task.id, fresh });
  landing.runs =
    failedRuns(first).length === 0 ? first : await retryFailures(session, checkout, task, first, landing.notes);
  return failedRuns(landing.runs);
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
    throw error instanceof Failure ? await keepWaiting(session, task, blockedBy(error)) : error;
  });
  if ("trouble" in squashed) {
    throw await (squashed.trouble === "author"
      ? sendBack(session, task, "conflict", squashed)
      : keepWaiting(session, task, squashed));
  }
  if ("failedSetup" in squashed) throw await placeBlame(session, checkout, onto, task, [squashed.failedSetup]);
  const gates = JSON.stringify(session.state.gates.list);
  // STOP may rest on these runs, so nothing that a commit hook left may stay.
  if (areLast(session.turn(), [task.id])) await checkout.reset();
  const red = await gate(session, checkout, task, landing, fresh);
  if (red.length > 0) throw await placeBlame(session, checkout, onto, task, red);
  return gates === JSON.stringify(session.state.gates.list) ? squashed.revision.commit : undefined;
}
