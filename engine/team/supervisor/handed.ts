import { baseOfBrief, branchOn, hasOpenTasks } from "../briefs/scope.ts";
import type { TeamEvent } from "../events.ts";
import type { Turn } from "../turn.ts";
import { type EndCause, endOfClosed } from "./ending.ts";

/** What a `run` asked for: a brief, or an issue that may not be one yet. */
export interface Handed {
  brief?: number;
  issue?: number;
}

/** Whether the `run` that handed this to a supervisor has its outcome. `news` are the events since it last looked. */
export function standingOfHanded(
  turn: Turn,
  handed: Handed,
  news: readonly TeamEvent[],
): { brief?: number; end?: EndCause } {
  const { briefs, tracker } = turn.state;
  const brief = briefs.list.findLast(
    ({ number, issue }) => number === handed.brief || (issue && issue === handed.issue),
  );
  if (!brief || tracker.wanted.some(({ issue }) => issue === handed.issue))
    return { end: { kind: "wait", why: `Issue ${handed.issue} waits for your approval.` } };
  const { number, closed, finished } = brief;
  if (closed) return { brief: number, end: endOfClosed(brief) };
  const scope = { ...turn, base: baseOfBrief(turn, number) };
  const { wantsPull, proved, described } = branchOn(scope) ?? {};
  if (finished && !hasOpenTasks(scope) && (!wantsPull || proved === described))
    return { brief: number, end: { kind: "stop", why: "Everything is proved." } };
  // A supervisor that reached a cap or was stopped is not replaced unasked.
  const ended = news.findLast((event) => event.type === "supervisor.ended");
  const kind = (["cap", "stopped"] as const).find((each) => each === ended?.outcome);
  return { brief: number, end: kind && { kind, why: ended?.note ?? "" } };
}
