import { refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import type { TeamState } from "../state.ts";
import type { Closing } from "../tasks/events.ts";
import { closedTasks } from "../tasks/lookup.ts";
import { requireRight, type Turn } from "../turn.ts";
import { finishedBrief } from "./earlier.ts";
import { isPlanned, quickTask } from "./quick.ts";
import { branchOn, briefsOn, currentBrief, namedBase, type Scope } from "./scope.ts";
import type { Brief, BriefEnd, BriefTerms } from "./state.ts";

export interface BriefRequest extends Omit<BriefTerms, "quick"> {
  isQuick?: boolean;
  needsApproval?: boolean;
  wantsPull?: boolean;
  follows?: number[];
  /** The branch that `turn.base` is to be cut from, where it is new. */
  from?: string;
  /** The commit that its work starts from, if there is one. */
  commit?: string;
}

/** The branch `scope.base` is to end as a pull request. */
export function decideWantPull(scope: Scope): TeamEvent[] {
  return branchOn(scope)?.wantsPull ? [] : [{ type: "pull.wanted", base: scope.base }];
}

/** Adds a brief whose work lands on `turn.base`. */
export function decideBrief(turn: Turn, { from, commit, wantsPull, isQuick, ...terms }: BriefRequest): TeamEvent[] {
  requireRight(turn, "direct", "record a brief");
  const { state, base } = turn;
  const twin = state.briefs.list.find(({ issue, closed }) => issue !== undefined && issue === terms.issue && !closed);
  if (twin)
    throw refusal("issue-taken", `Issue ${twin.issue} is brief ${twin.number} already.`, "Run `teamwork brief list`.");
  const brief = state.briefs.list.length + 1;
  const known = branchOn(turn);
  const began = commit !== undefined && (state.briefs.starts[brief] === undefined || from !== undefined);
  const quick = isQuick ? nextId(state.ids, "T") : undefined;
  return [
    ...(from !== undefined && !known ? [{ type: "branch.cut", base, from, wantsPull } as const] : []),
    ...(wantsPull && known ? decideWantPull(turn) : []),
    { type: "brief.added", brief, ...terms, quick, base: from !== undefined || known ? base : undefined },
    ...(began ? [{ type: "brief.began", brief, commit } as const] : []),
    ...(quick ? [quickTask(quick, terms.text, { brief, base: namedBase(turn) })] : []),
  ];
}

/** The same command typed again, as after a crash, carries on with its brief. `text` is as the ledger would hold it. */
export function briefRepeated({ briefs }: TeamState, text: string, branch?: string, isOwn = false): Brief | undefined {
  return briefs.list.findLast(
    (brief) =>
      brief.text === text &&
      !brief.closed &&
      (branch === undefined ? !isOwn || brief.base !== undefined : brief.base === branch) &&
      (brief === briefs.list.at(-1) || brief.base !== undefined || !brief.finished),
  );
}

/** A branch's name for a brief that was given none. */
export function branchNameFor({ text, issue }: BriefTerms): string {
  const words = (text.split("\n", 1)[0] ?? "").normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  const slug = (words.match(/[a-z\d]{1,16}/g) ?? []).slice(0, 5);
  return `teamwork/${[issue === undefined ? "brief" : `issue-${issue}`, ...slug].join("-")}`;
}

/** Criteria written ahead of the first brief answer that brief. */
export function latestBrief(turn: Turn): number {
  return currentBrief(turn) ?? Math.max(turn.state.briefs.list.length, 1);
}

/** `commit` of `turn.base` has reached STOP. */
export function decideStopReported(turn: Turn, commit: string | undefined): TeamEvent[] {
  const [briefs, branch] = [briefsOn(turn), branchOn(turn)];
  if (briefs.every(({ finished }) => finished) && (!branch || branch.proved === commit)) return [];
  return [{ type: "stop.reported", briefs: briefs.map(({ number }) => number), base: branch?.name, commit }];
}

export type BriefStatus = "planning" | "plan-waits" | "working" | "finished" | BriefEnd["how"];

export function statusOf(state: TeamState, brief: Brief): BriefStatus {
  const { number, closed, plan, finished } = brief;
  if (closed) return closed.how;
  if (plan?.question) return "plan-waits";
  if (plan || !isPlanned(state, brief)) return "planning";
  return finished && state.tasks.count((task) => task.brief === number) === 0 ? "finished" : "working";
}

/** The record after which the work that a report on this base covers began. */
export function reportedUpTo(scope: Scope): number {
  const own = briefsOn(scope);
  // A pull request's report covers all of its branch.
  return (own.at(branchOn(scope) ? 0 : -1) ?? scope.state.briefs.list.at(-1))?.since ?? 0;
}

/** The briefs whose criteria all hold before the work as well, so that none can show that anything was built. */
export function briefsWithNoFailure(state: TeamState): number[] {
  const all = Object.values(state.criteria.byId);
  return [...new Set(all.map(({ brief }) => brief))].filter(
    (number) =>
      !finishedBrief(state, number) &&
      !state.briefs.refactors[number]?.agreed &&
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
  return closedTasks(state).find(({ seq, event }) => seq > since && event.mergeCommit && !event.base)?.event;
}
