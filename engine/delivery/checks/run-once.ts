import type { Session } from "../../project/session.ts";
import { hideHome } from "../../system/files/home.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { checkKeyOf } from "../../team/checks/flaky.ts";
import { type Answer, type Asking, earlierAnswer, gateFor } from "../../team/checks/reuse.ts";
import type { Check } from "../../team/checks/run.ts";
import { setupTerms } from "../../team/gates/reuse.ts";
import type { Gate } from "../../team/gates/state.ts";
import { type CheckoutKind, type CleanCheckout, withCleanCheckout } from "./clean-checkout.ts";
import { runGates } from "./gates.ts";
import type { RunRequest } from "./runner.ts";
import { unlessKnown } from "./turns.ts";

export interface CleanRun extends Asking, CheckoutKind {
  /** Puts more in the checkout, or adds to the request what depends on its folder. Such a run is always its own. */
  before?(checkout: CleanCheckout): Promise<Partial<RunRequest>> | Partial<RunRequest>;
  /** Names what `before` puts there. */
  extras?: string;
}

/** `place` tells apart those whose results need not agree, such as a worktree and a clean checkout of one tree. */
export function keyIn(session: Session, check: Check, place: unknown): string {
  return checkKeyOf({ ...check, command: hideHome(check.command) }, place, setupTerms(session));
}

async function runAsGate(session: Session, revision: Revision, gate: Gate, request: RunRequest, terms: CleanRun) {
  const { list } = session.state.gates;
  const { purpose, task, timeout } = request;
  const runs = await runGates(session, revision, {
    ...{ ...terms, task, timeout },
    only: list.slice(0, list.indexOf(gate) + 1),
    purpose: purpose === "start" || purpose === "bar" ? purpose : undefined,
  });
  return runs.at(-1) as Answer;
}

function runAsCheck(session: Session, revision: Revision, request: RunRequest, terms: CleanRun): Promise<Answer> {
  const { before, extras } = terms;
  const boxed = session.caller.sandbox !== undefined;
  const checkKey = keyIn(session, request, [revision.tree, extras]);
  const run = async (checkout: CleanCheckout): Promise<Answer> =>
    (await checkout.prepare(request.task)) ?? checkout.run({ ...request, checkKey, ...(await before?.(checkout)) });
  return unlessKnown(
    session,
    checkKey,
    terms,
    (asking) => (before ? undefined : earlierAnswer(session.state, checkKey, { ...terms, ...asking, boxed })),
    () => withCleanCheckout(session, revision, run, terms),
  );
}

/** A check's result in a clean checkout of a revision, from an earlier run if there is one. A failed set-up comes back in its place. */
export async function runOnce(
  session: Session,
  revision: Revision,
  request: RunRequest,
  terms: CleanRun,
): Promise<Answer> {
  const gate = terms.before ? undefined : gateFor(session.state, { ...request, command: hideHome(request.command) });
  const answer = await (gate
    ? runAsGate(session, revision, gate, request, terms)
    : runAsCheck(session, revision, request, terms));
  if (answer.purpose === "setup" || !(gate || answer.cached)) return answer;
  const { purpose, task, criterion, test, claimed } = request;
  const asked = { purpose, task, criterion, test, claimed };
  await session.commit(() => [{ type: "run.reused", run: answer.run, ...asked }]);
  return { ...answer, ...asked, gate: undefined };
}
