import { sha256 } from "../../digest.ts";
import { isOn } from "../briefs/scope.ts";
import type { Reason } from "../loop/reason.ts";
import type { Turn } from "../turn.ts";

/** Each of these changes what a check of its subject would run, or undoes the check. */
const CHANGES = /^(task\.(changed|returned|synced)|criterion\.(set|reopened|removed)|test\.removed)$/;

type Team = Pick<Turn, "state" | "settings">;

/** Names all that decides what the team's checks run: its gates, set-up, criteria, tests and settings. */
export function termsOfChecks({ state: { gates, criteria, testing }, settings }: Team): string {
  const commands = [
    ...Object.values(criteria.byId).map(({ id, check, script, holds }) => [id, check, script, holds]),
    ...Object.values(testing.byId).map(({ id, command }) => [id, command]),
  ];
  return sha256(JSON.stringify([gates.list, gates.setup, gates.setupReplaced, commands, settings]));
}

/** How things stood as a job ended. */
export interface JobEnd {
  seq: number;
  terms: string;
}

/** Whether a job's result no longer holds: its subject has changed, or it was refused under other terms. */
export function isOutdated(
  team: Team,
  { task, id }: { task?: unknown; id?: unknown },
  kept: JobEnd & { failed: boolean },
): boolean {
  const hasChanged = (subject: unknown): boolean =>
    typeof subject === "string" &&
    team.state.past(subject).some(({ seq, event }) => seq > kept.seq && CHANGES.test(event.type));
  return hasChanged(task) || hasChanged(id) || (kept.failed && kept.terms !== termsOfChecks(team));
}

/** All that could make running a base's stale checks come out otherwise than last time. What other bases record is no part of it. */
export function stalenessOf(turn: Turn, commit: string | undefined, stale: readonly Reason[]): string {
  const { lanes, access, questions, ids } = turn.state;
  const runs = Object.values(lanes.last).flatMap((run) => (isOn(turn, run) ? run.laneRun : []));
  return sha256(JSON.stringify([commit, stale, termsOfChecks(turn), runs, access, Object.keys(questions), ids.T]));
}
