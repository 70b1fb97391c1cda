import { decideShowPlan } from "../briefs/plan.ts";
import type { TeamEvent } from "../events.ts";
import { decideLaneEnd } from "../lanes/outcome.ts";
import { decideResumes } from "../lanes/pauses.ts";
import type { Lanes } from "../lanes/state.ts";
import { decideAskWhenStuck, unplannedBriefs, urgentReasons } from "../lanes/taskless.ts";
import { backlogOf, leaseEnd } from "../tasks/backlog.ts";
import type { Turn } from "../turn.ts";

/** `lastAlive` is when the supervisor before this one, on this machine, last showed that it lived. */
export function decideLostRuns(
  turn: Turn,
  isLost: (run: Lanes["running"][string]) => boolean,
  { lastAlive = 0, machine }: { lastAlive?: number; machine?: string } = {},
): TeamEvent[] {
  return Object.values(turn.state.lanes.running)
    .filter(isLost)
    .flatMap(({ at, ...run }) => {
      const since = turn.state.past(run.laneRun)[0]?.seq ?? 0;
      const ms = run.machine === machine ? Math.max(0, Math.round(lastAlive - Date.parse(at))) : 0;
      return decideLaneEnd(turn, { ...run, ending: "lost", ms }, { since, changed: false });
    });
}

/** Renews the lease of a live lane once half of it is used, frees dead ones, and ends pauses that are over. */
export function decideUpkeep(turn: Turn, runsHere: (instance: string) => boolean): TeamEvent[] {
  const halfMs = (turn.settings.SlotTtlMinutes * 60_000) / 2;
  const renewals = Object.values(turn.state.lanes.running)
    .filter(({ instance, at }) => runsHere(instance) && leaseEnd(turn, instance, at) - turn.now < halfMs)
    .map(({ instance }): TeamEvent => ({ type: "lease.renewed", instance }));
  return [...(renewals.length > 0 ? renewals : backlogOf(turn).freed), ...decideResumes(turn)];
}

/** What the person must be asked about this base while other work goes on. */
export function decideUrgentQuestion(turn: Turn): TeamEvent[] {
  const stuck = decideAskWhenStuck(turn, [...unplannedBriefs(turn), ...urgentReasons(turn)]);
  return stuck.length > 0 ? stuck : decideShowPlan(turn);
}
