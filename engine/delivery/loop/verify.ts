import type { Session } from "../../project/session.ts";
import { CONFLICT } from "../../team/briefs/conflict.ts";
import { isAtRest } from "../../team/briefs/scope.ts";
import { checksDue } from "../../team/checks/due.ts";
import { failedRuns } from "../../team/checks/run.ts";
import { isBaseRed, repairOf } from "../../team/gates/base.ts";
import { staleGateReasons } from "../../team/loop/proof-reasons.ts";
import { staleScanners } from "../../team/remote/alerts.ts";
import { taskAbout } from "../../team/tasks/lookup.ts";
import { decideStandIns } from "../../team/tests/stand-ins.ts";
import { ENGINE } from "../../team/turn.ts";
import { count, some } from "../../text.ts";
import { tidyBranches } from "../branches/archive.ts";
import { keepUp } from "../briefs/keep-up.ts";
import { followProject } from "../checks/follow-project.ts";
import { type Checked, proveAgain } from "../checks/proofs.ts";
import { gateBase } from "../checks/red-base.ts";
import { baseFacts } from "./facts.ts";

export interface Verified {
  checked: Checked[];
  notes: string[];
}

/**
 * All that STOP needs and no judgement does: tidies the branches, brings the base up to date, and runs each gate,
 * criterion, test and scanner that has no result for it.
 */
export async function verifyBase(session: Session, { timeout }: { timeout?: number }): Promise<Verified> {
  const since = session.team.head.seq;
  const notes = [await tidyBranches(session), (await keepUp(session)) ?? []].flat();
  const checked: Checked[] = [];
  // What a conflict's task has yet to bring in would only make it all stale again.
  if (taskAbout(session.turn(), CONFLICT)) return { checked, notes };
  const tip = await session.base.tip();
  await followProject(session, []);
  const turn = session.turn();
  const { fingerprint, holds } = await baseFacts(session.team, turn);
  if (isBaseRed(turn) || repairOf(turn) || staleGateReasons(turn, { ...tip, holds }).length > 0) {
    const runs = await gateBase(session, tip, { repair: true, isolated: true, timeout });
    checked.push({ id: "gates", passed: failedRuns(runs).length === 0, commit: tip.commit, runs });
  }
  await session.commitIfAny((now) => decideStandIns(now, holds), ENGINE);
  const { due, early } = checksDue(session.turn(), { fingerprint, holds });
  if (early.length > 0) notes.push(`${some(early)} will first run once no task is open on ${session.base.name}.`);
  for (const check of due) checked.push(await proveAgain(session, check, { timeout, since }));
  if (!isAtRest(turn) && staleScanners(session.turn(), fingerprint).length > 0) {
    const { scanners, open } = await (await import("../remote/scan.ts")).scan(session, undefined, false);
    notes.push(`Scanned by ${scanners.join(", ")}: ${count(open.length, "open alert")}.`);
  }
  return { checked, notes };
}
