import type { Session } from "../../project/session.ts";
import { type Edit, revisionWithEdits } from "../../system/git/trees.ts";
import { type Check, type CheckRun, failedRuns, hasPassed } from "../../team/checks/run.ts";
import { checksOf } from "../../team/criteria/rules.ts";
import { oneLine } from "../../text.ts";
import { runGates } from "./gates.ts";
import { runEvidenceOn } from "./run-check.ts";
import { runFailure } from "./runner.ts";

/** Before the engine commits files of its own on the base: whatever passes there must still pass with them. */
export async function requireChecksPassWith(session: Session, edits: readonly Edit[]): Promise<void> {
  const { state, team, base } = session;
  const tip = await base.findTip();
  if (!tip) return;
  const revision = await revisionWithEdits(team.project.root, tip, edits);
  const gates = await runGates(session, revision, { isolated: true });
  const onBase = gates.every(hasPassed) ? [] : failedRuns(await runGates(session, tip, {}));
  const runs: CheckRun[] = failedRuns(gates).filter(({ gate }) => !onBase.some((run) => run.gate === gate));
  const proved: Check[] = [
    ...Object.values(state.criteria.byId).flatMap((criterion) => (criterion.proof?.passed ? checksOf(criterion) : [])),
    ...Object.values(state.testing.byId).filter(({ proof }) => proof?.passed),
  ];
  for (const { command, script } of new Map(proved.map((check) => [check.command, check])).values())
    runs.push(await runEvidenceOn(session, revision, { purpose: "verify", command, script }, { isolated: true }));
  const [failed] = failedRuns(runs);
  if (!failed) return;
  const message = `With the team's files, ${base.name} would fail ${oneLine(failed.command, 100)}, so nothing was written.`;
  throw runFailure("own-commit-fails", message, "Have that check pass over those files, then run this again.", runs);
}
