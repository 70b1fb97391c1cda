import { type CleanCheckout, withCleanCheckout } from "../evidence/clean-checkout.ts";
import { type GateRun, runGatesIn } from "../evidence/gates.ts";
import { failedRuns } from "../evidence/runner.ts";
import { Failure } from "../failure.ts";
import { PATIENT_MS, withLock } from "../files/lock.ts";
import type { Revision } from "../git/revisions.ts";
import type { Session } from "../project/session.ts";
import { type Approved, decideLanded, findApproved, landingWait } from "../team/review/landing.ts";
import { findTask } from "../team/tasks/lookup.ts";
import { placeBlame, retryFailures } from "./blame.ts";
import { archiveBranch, retireBranch } from "./branches.ts";
import { publish } from "./publish.ts";
import { requirePinnedTip } from "./review.ts";
import { keepWaiting, sendBack } from "./setbacks.ts";
import { landingBase, settleLandings } from "./settle.ts";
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
      const onto = await landingBase(team, [id]);
      if (findTask(session.state, id).status === "done") return landing;
      const commit = await withCleanCheckout(session, onto, (checkout) =>
        buildAndGate(session, checkout, onto, task, landing, fresh),
      );
      const move = commit === undefined ? undefined : await publish(session, onto, [{ task, commit }], landing.runs);
      if (move?.outcome === "in-the-way") throw await keepWaiting(session, task, move);
      if (move?.outcome !== "moved") continue;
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
  landing.runs =
    failedRuns(first).length === 0 ? first : await retryFailures(session, checkout, task, first, landing.notes);
  const red = failedRuns(landing.runs);
  if (red.length > 0) throw await placeBlame(session, checkout, onto, task, red);
  return gates === JSON.stringify(session.state.gates.list) ? squashed.revision.commit : undefined;
}
