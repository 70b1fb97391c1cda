import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { Answer } from "../../team/checks/reuse.ts";
import { type CheckRun, failedRuns } from "../../team/checks/run.ts";
import type { TeamEvent } from "../../team/events.ts";
import { baseFailed, decideGreenBase, decideRepair } from "../../team/gates/base.ts";
import type { Turn } from "../../team/turn.ts";
import { type GateOptions, runGates } from "./gates.ts";
import { unlinkedEnvNotes } from "./linked-files.ts";
import { describeFailures } from "./runner.ts";

/** Gives the decision that records a failing base and files its repair. */
export async function filingRepair({ team }: Session, commit: string, red: readonly CheckRun[]) {
  const notes = await unlinkedEnvNotes(team);
  return (turn: Turn): TeamEvent[] => [
    baseFailed(turn, commit, red),
    ...decideRepair(turn, commit, describeFailures(red), notes),
  ];
}

/** Runs every gate on the base's tip, and records how the base stands. With `repair`, a failure files a task. */
export async function gateBase(
  session: Session,
  tip: Revision,
  { repair, ...options }: Omit<GateOptions, "only"> & { repair: boolean },
): Promise<Answer[]> {
  const runs = await runGates(session, tip, options);
  const red = failedRuns(runs);
  // What landed meanwhile may have mended it, or broken it.
  if ((await session.base.tip()).commit !== tip.commit) return runs;
  if (red.length === 0) await session.commit((turn) => decideGreenBase(turn, tip.commit));
  else
    await session.commit(
      repair ? await filingRepair(session, tip.commit, red) : (turn) => [baseFailed(turn, tip.commit, red)],
    );
  return runs;
}
