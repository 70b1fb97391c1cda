import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { isSteadyPass, runsLike } from "../../team/checks/flaky.ts";
import type { Answer } from "../../team/checks/reuse.ts";
import { hasPassed } from "../../team/checks/run.ts";
import { setupFailure } from "./clean-checkout.ts";
import { type CleanRun, runOnce } from "./run-once.ts";
import type { RunRequest } from "./runner.ts";
import { type Origins, requireSound } from "./soundness.ts";

/** Runs evidence: only if it can fail and, if it has failed on the same tree, until its pass can be trusted. */
export async function runEvidence(
  session: Session,
  request: RunRequest,
  origins: Origins,
  run: () => Promise<Answer>,
): Promise<Answer> {
  await requireSound(session, request, origins);
  for (;;) {
    const last = await run();
    if (!hasPassed(last)) return last;
    await requireSound(session, request, origins, last.ms);
    if (isSteadyPass(runsLike(session.state, last))) return last;
  }
}

/** As `runEvidence`, in a checkout that holds nothing of any other run. */
export function runEvidenceOn(
  session: Session,
  revision: Revision,
  request: RunRequest,
  terms: CleanRun & Origins,
): Promise<Answer> {
  return runEvidence(session, request, terms, async () => {
    const answer = await runOnce(session, revision, request, terms);
    if (answer.purpose === "setup") throw setupFailure(answer);
    return answer;
  });
}
