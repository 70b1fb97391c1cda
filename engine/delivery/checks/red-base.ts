import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import type { TeamEvent } from "../../team/events.ts";
import { baseFailed, decideGreenBase, decideRepair } from "../../team/gates/base.ts";
import type { GateRun } from "../../team/gates/reuse.ts";
import type { Turn } from "../../team/turn.ts";
import { type GateOptions, runGates } from "./gates.ts";
import { describeFailures, failedRuns } from "./runner.ts";

export function decideRedBase(turn: Turn, commit: string, red: readonly CheckRun[]): TeamEvent[] {
  return [baseFailed(commit, red), ...decideRepair(turn, commit, describeFailures(red))];
}

/** Runs every gate on the base's tip, and records how the base stands. With `repair`, a failure files a task. */
export async function gateBase(
  session: Session,
  tip: Revision,
  { repair, ...options }: Omit<GateOptions, "only"> & { repair: boolean },
): Promise<GateRun[]> {
  const runs = await runGates(session, tip, options);
  const red = failedRuns(runs);
  // What landed meanwhile may have mended it, or broken it.
  if ((await session.base.tip()).commit !== tip.commit) return runs;
  await session.commit((turn) => {
    if (red.length === 0) return decideGreenBase(turn, tip.commit);
    return repair ? decideRedBase(turn, tip.commit, red) : [baseFailed(tip.commit, red)];
  });
  return runs;
}
