import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { branchTip, findRevision, type Revision } from "../../system/git/revisions.ts";
import type { Answer } from "../../team/checks/reuse.ts";
import { failedRuns } from "../../team/checks/run.ts";
import { type Approved, areLast, findApproved, landingWait, type SquashedTask } from "../../team/landing/rules.ts";
import { pullOfTask } from "../../team/tracker/feedback.ts";
import { retireBranch } from "../branches/retire.ts";
import { type CleanCheckout, withCleanCheckout } from "../checks/clean-checkout.ts";
import { followProject } from "../checks/follow-project.ts";
import { runGatesIn } from "../checks/gates.ts";
import { baseOf } from "./base.ts";
import { settle } from "./settle.ts";
import { squash } from "./squash.ts";

type Link = SquashedTask & { revision: Revision };

/**
 * Lands several approved tasks, a commit each, on one run of the gates. Where that fails, it bisects for the
 * longest run of them from the start that passes, and lands those, so the base only ever moves to a tree that passed.
 *
 * It blames nobody. It returns the tasks that must go through `land` alone, which says what is wrong with each;
 * any others that did not land are fit for the next batch.
 */
export async function landBatch(session: Session, ids: readonly string[]): Promise<string[]> {
  const base = await baseOf(session);
  if (!base.takesBatches) return [...ids];
  const { team } = session;
  const landed: Link[] = [];
  const left = await withLock([team.paths.lock("Landing")], PATIENT_MS, async () => {
    await team.refresh();
    const gates = JSON.stringify(session.state.gates.list);
    await base.catchUp();
    const onto = await session.base.tip();
    await settle(team, session.base, ids);
    const build = async (checkout: CleanCheckout) => {
      const chain = await chainOf(session, checkout, onto, ids);
      return { chain, ...(await bisect(session, checkout, chain)) };
    };
    const { chain, passing, runs } = await withCleanCheckout(session, onto, build, {
      isolated: areLast(session.turn(), ids),
    });
    const chained = new Set(chain.map(({ task }) => task.id));
    const alone = [
      ...chain.slice(passing, passing + 1).map(({ task }) => task.id),
      ...ids.filter((id) => !chained.has(id)),
    ];
    if (passing === 0 || gates !== JSON.stringify(session.state.gates.list)) return alone;

    const good = chain.slice(0, passing);
    const { outcome } = await base.advance(onto, good, runs);
    if (outcome !== "moved") return [...ids];
    landed.push(...good);
    for (const { task } of good) await base.afterLanding(task.id);
    await followProject(
      session,
      good.map(({ task }) => task.submission),
    );
    return alone;
  });
  // Looking through a large worktree for work that must be kept is slow, and the next landing need not wait for it.
  for (const { task } of landed) await retireBranch(team, task.id, task.submission.commit ?? "");
  return left;
}

async function isReady(session: Session, task: Approved): Promise<boolean> {
  const { project, machine } = session.team;
  const own = task.branch === undefined ? undefined : await branchTip(project.root, task.branch);
  // A branch that is on another machine is known here only by the commit that it pushed.
  const tip = own ?? (machine && (await findRevision(project.root, task.submission.commit ?? "")));
  return (
    tip !== undefined &&
    tip.commit === task.submission.commit &&
    !landingWait(session.turn(), task) &&
    !pullOfTask(session.state, task.id)
  );
}

/** Squashes each task onto the one before, leaving out any that does not go on cleanly. */
async function chainOf(
  session: Session,
  checkout: CleanCheckout,
  onto: Revision,
  ids: readonly string[],
): Promise<Link[]> {
  const chain: Link[] = [];
  for (const id of ids.filter((each) => session.state.tasks.get(each)?.approval)) {
    const task = { ...findApproved(session.turn(), id) };
    if (!(await isReady(session, task))) continue;
    const parent = chain.at(-1)?.revision ?? onto;
    const squashed = await squash(session, checkout, parent, task);
    if ("revision" in squashed) chain.push({ task, commit: squashed.revision.commit, revision: squashed.revision });
    else await checkout.switchTo(parent);
  }
  return chain;
}

/** How many links from the start pass together, and the runs that showed it. */
async function bisect(
  session: Session,
  checkout: CleanCheckout,
  chain: readonly Link[],
): Promise<{ passing: number; runs: Answer[] }> {
  let best = { passing: 0, runs: [] as Answer[] };
  let failing = chain.length + 1;
  for (let length = chain.length; length > best.passing; length = Math.floor((best.passing + failing) / 2)) {
    const { task, revision } = chain[length - 1] as Link;
    await checkout.switchTo(revision);
    const runs = await runGatesIn(session, checkout, { task: task.id });
    if (failedRuns(runs).length === 0) best = { passing: length, runs };
    else failing = length;
  }
  return best;
}
