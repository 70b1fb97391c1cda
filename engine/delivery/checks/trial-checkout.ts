import { basename, dirname } from "node:path";
import type { Session } from "../../project/session.ts";
import { checkoutsFolder, checkoutsOf, removeWorktree } from "../../project/worktrees.ts";
import { PATIENT_MS, tryLock } from "../../system/files/lock.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { SPARES_AT_STOP } from "../../team/gates/spares.ts";
import { shelfOf } from "../spares/shelf.ts";
import { trimSpares } from "../spares/stock.ts";
import { type CleanCheckout, withCheckoutOf } from "./clean-checkout.ts";

/** As many as there can be lanes, and as many again. The first free one is taken, so few are ever made. */
const MOST_TRIALS = 512;

/** Lends a checkout to try things in. Whoever holds one may wait for a check, so these are not the checks' own. */
export function withTrialCheckout<T>(
  session: Session,
  revision: Revision,
  use: (checkout: CleanCheckout) => Promise<T>,
): Promise<T> {
  return withCheckoutOf(session, { name: "Trial", most: MOST_TRIALS }, revision, use);
}

/** Where a workflow's or a schedule's command runs: in the user's checkout or, since no box may see that, in a copy of the base. */
export async function withProjectFolder<T>(session: Session, use: (path: string) => Promise<T>): Promise<T> {
  const { root } = session.team.project;
  if (!session.caller.sandbox) return use(root);
  return withTrialCheckout(session, await session.base.tip(), async (checkout) => {
    await checkout.requirePrepared();
    return use(checkout.path);
  });
}

/** Frees the checkouts that nothing is using, each of which may hold a whole install. Gives their paths. */
export async function removeIdleCheckouts(
  { team }: Session,
  isKept: (path: string) => boolean,
  dryRun = false,
): Promise<string[]> {
  const folder = checkoutsFolder(team);
  const removed: string[] = [];
  for (const { path } of await checkoutsOf(team.project)) {
    const release = dirname(path) === folder && !isKept(path) && tryLock(`${path}.lock`, PATIENT_MS);
    if (!release) continue;
    await (dryRun ? Promise.resolve() : removeWorktree(team, path))
      .then(
        () => removed.push(path),
        () => {},
      )
      .finally(release);
  }
  return removed;
}

/** At STOP. The first clean one and one spare stay, for a follow-up's check and task, and `dev` may be running in its own. */
export async function removeSpareCheckouts(session: Session): Promise<void> {
  await removeIdleCheckouts(session, (path) => ["Clean1", "Dev"].includes(basename(path)));
  await trimSpares(shelfOf(session.team), SPARES_AT_STOP);
}
