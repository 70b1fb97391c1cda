import type { Session } from "../../project/session.ts";
import { pathspecsIn, revisionWith } from "../../system/git/changes.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { type Edit, revisionWithEdits } from "../../system/git/trees.ts";
import { type Check, type CheckRun, failedRuns, hasPassed } from "../../team/checks/run.ts";
import { checksOf } from "../../team/criteria/rules.ts";
import { oneLine } from "../../text.ts";
import { checksOfBase } from "../loop/facts.ts";
import { runGates } from "./gates.ts";
import { runEvidenceOn } from "./run-check.ts";
import { runFailure } from "./runner.ts";

export async function requireChecksPassWith(session: Session, edits: readonly Edit[]): Promise<void> {
  const tip = await session.base.findTip();
  if (tip) await requireNoWorse(session, tip, await revisionWithEdits(session.team.project.root, tip, edits));
}

/** For files that are in the user's checkout already. */
export async function requireChecksPassWithFiles(session: Session, files: readonly string[]): Promise<void> {
  const tip = await session.base.findTip();
  const paths = pathspecsIn(session.team.project.root, files);
  if (tip) await requireNoWorse(session, tip, await revisionWith(session.team.project.root, paths, tip.commit, true));
}

/** Before the engine commits files of its own on the base: whatever passes there must still pass with them. */
async function requireNoWorse(session: Session, tip: Revision, revision: Revision): Promise<void> {
  const { base } = session;
  const gates = await runGates(session, revision, { isolated: true });
  const onBase = gates.every(hasPassed) ? [] : failedRuns(await runGates(session, tip, {}));
  const runs: CheckRun[] = failedRuns(gates).filter(({ gate }) => !onBase.some((run) => run.gate === gate));
  const { criteria, tests } = await checksOfBase(session);
  const proved: Check[] = [
    ...criteria.flatMap((criterion) => (criterion.proof?.passed ? checksOf(criterion) : [])),
    ...tests.filter(({ proof }) => proof?.passed),
  ];
  for (const { command, script } of new Map(proved.map((check) => [check.command, check])).values())
    runs.push(await runEvidenceOn(session, revision, { purpose: "verify", command, script }, { isolated: true }));
  const [failed] = failedRuns(runs);
  if (!failed) return;
  const message = `With the team's files, ${base.name} would fail ${oneLine(failed.command, 100)}, so nothing was committed.`;
  throw runFailure("own-commit-fails", message, "Have that check pass over those files, then run this again.", runs);
}
