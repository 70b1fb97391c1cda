import { cannotAnswer } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import type { Closing } from "../tasks/events.ts";
import { closedTasks } from "../tasks/lookup.ts";
import { requireRight, type Turn } from "../turn.ts";
import type { Brief } from "./state.ts";

/** `commit` is the base's tip, if it has one. */
export function decideBrief(turn: Turn, text: string, commit?: string): TeamEvent[] {
  requireRight(turn, "direct", "record a brief");
  const brief = turn.state.briefs.list.length + 1;
  const began = commit !== undefined && turn.state.briefs.starts[brief] === undefined;
  return [{ type: "brief.added", brief, text }, ...(began ? [{ type: "brief.began", brief, commit } as const] : [])];
}

/** Criteria written ahead of the first brief answer that brief. */
export function latestBrief({ briefs }: TeamState): number {
  return Math.max(briefs.list.length, 1);
}

export function findBrief({ briefs }: TeamState, number: number): Brief {
  const brief = briefs.list[number - 1];
  if (!brief) throw cannotAnswer("unknown-brief", `There is no brief ${number}.`, "Run `teamwork brief list`.");
  return brief;
}

/** The briefs whose criteria all hold before the work as well, so that none can show that anything was built. */
export function briefsWithNoFailure({ briefs, criteria }: TeamState): number[] {
  const all = Object.values(criteria.byId);
  return [...new Set(all.map(({ brief }) => brief))].filter(
    (number) =>
      !briefs.list[number - 1]?.finished &&
      !briefs.refactors[number]?.agreed &&
      all.every(({ brief, holds }) => brief !== number || holds),
  );
}

export function refactorQuestion({ briefs }: TeamState, number: number): string {
  const text = briefs.list[number - 1]?.text;
  return `No criterion of brief ${number}${text ? ` (${oneLine(text, 100)})` : ""} fails before the work. Is it a pure refactor, which needs none?`;
}

/** For a brief whose start is not on record: the first landing after it was added, whose parent that is. */
export function firstLandingSince(state: TeamState, number: number): Closing | undefined {
  const since = state.briefs.list[number - 1]?.seq ?? 0;
  return closedTasks(state).find(({ seq, event }) => seq > since && event.mergeCommit)?.event;
}
