import type { Session } from "../../project/session.ts";
import { hideHome } from "../../system/files/home.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { checkKeyOf, isSteadyPass, runsUnder } from "../../team/checks/flaky.ts";
import { type CheckRun, hasPassed } from "../../team/checks/run.ts";
import { setupTerms } from "../../team/gates/reuse.ts";
import { type CheckoutKind, type CleanCheckout, withCleanCheckout } from "./clean-checkout.ts";
import type { RunRequest } from "./runner.ts";
import { type Origins, requireSound } from "./soundness.ts";

export interface CheckTerms extends Origins {
  /** Tells apart the places whose results need not agree, such as a worktree and a clean checkout of one tree. */
  place: unknown;
}

/** Runs evidence: only if it can fail and, if it has failed on the same tree, until its pass can be trusted. */
export async function runEvidence(
  session: Session,
  request: RunRequest,
  { place, ...origins }: CheckTerms,
  run: (request: RunRequest) => Promise<CheckRun>,
): Promise<CheckRun> {
  await requireSound(session, request, origins);
  const checkKey = checkKeyOf({ ...request, command: hideHome(request.command) }, place, setupTerms(session));
  for (;;) {
    const last = await run({ ...request, checkKey });
    if (!hasPassed(last)) return last;
    await requireSound(session, request, origins, last.ms);
    if (isSteadyPass(runsUnder(session.state, checkKey))) return last;
  }
}

export interface CleanRun extends Origins, CheckoutKind {
  /** Puts more in the checkout, or adds to the request what depends on its folder. */
  before?(checkout: CleanCheckout): Promise<Partial<RunRequest>> | Partial<RunRequest>;
  /** Names what `before` puts there. */
  extras?: string;
}

/** As `runEvidence`, each time in a checkout that holds nothing of any other run. */
export function runEvidenceOn(
  session: Session,
  revision: Revision,
  request: RunRequest,
  terms: CleanRun,
): Promise<CheckRun> {
  const { brief, from, before, extras } = terms;
  return runEvidence(session, request, { brief, from, place: [revision.tree, extras] }, (keyed) =>
    withCleanCheckout(
      session,
      revision,
      async (checkout) => {
        await checkout.requirePrepared(request.task);
        return checkout.run({ ...keyed, ...(await before?.(checkout)) });
      },
      terms,
    ),
  );
}
