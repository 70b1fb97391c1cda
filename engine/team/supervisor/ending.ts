import { hasOpenTasks, isAtRest, wasGivenWork } from "../briefs/scope.ts";
import type { Brief } from "../briefs/state.ts";
import type { Reached } from "../lanes/caps.ts";
import { hostTrouble } from "../lanes/false-starts.ts";
import { nextResume } from "../lanes/pauses.ts";
import type { LaneEnd } from "../lanes/state.ts";
import type { LoopVerdict } from "../loop/verdict.ts";
import type { TeamState } from "../state.ts";
import { isFollowing } from "../tracker/following.ts";
import type { Turn } from "../turn.ts";

export interface EndCause {
  kind: "stop" | "cap" | "wait" | "stopped";
  why: string;
  /** Its brief was closed, so there is nothing to report on or to carry on with. */
  isClosed?: boolean;
}

/** What a supervisor knows beyond the ledger. */
interface Facts {
  cap?: Reached;
  machine?: string;
}

interface IdleFacts extends Facts {
  verdict: LoopVerdict["verdict"];
  /** It waits for work where a run would end. */
  stay: boolean;
  hasCompany: boolean;
  /** A schedule, a workflow or a question at the terminal is under way. */
  isBusy: boolean;
  /** Whoever stops a lane during a run may be about to start it again. One of these is not waited for. */
  stoppedBefore: readonly string[];
}

/** What ends a supervisor even while lanes are at work. `ended` are its lanes' runs so far. */
export function endAtOnce({ state }: Turn, ended: readonly LaneEnd[], { cap, machine }: Facts): EndCause | undefined {
  const why = hostTrouble(state, ended, machine);
  if (why) return { kind: "wait", why };
  return cap?.hard ? { kind: "cap", why: cap.note } : undefined;
}

/** For the verdict that has rehashed the ledger. */
export function endOnVerdict({ verdict, reasons }: LoopVerdict): EndCause | undefined {
  if (verdict === "STOP") return { kind: "stop", why: "Everything is proved." };
  const broken = reasons.find(({ code }) => code === "ledger-broken");
  return broken && { kind: "wait", why: `${broken.message} Run \`teamwork ledger verify\`.` };
}

/** Whether a supervisor leaves a base alone. Nothing is asked of it, and it may be the person's own branch. */
export function isLeftAlone(turn: Turn, takesIssues: boolean): boolean {
  const awaitsIssue = (takesIssues || turn.state.tracker.wanted.length > 0) && !wasGivenWork(turn.state);
  return (isAtRest(turn) || awaitsIssue) && !hasOpenTasks(turn);
}

/** For a run whose briefs have all been closed under it. */
export function endAtRest(turn: Turn): EndCause | undefined {
  if (!isAtRest(turn) || hasOpenTasks(turn) || turn.state.briefBranches.length + turn.state.tracker.wanted.length > 0)
    return undefined;
  const [last] = turn.state.briefs.list.toSorted((a, b) => (b.closed?.seq ?? 0) - (a.closed?.seq ?? 0));
  return last && endOfClosed(last);
}

export function endOfClosed({ number, closed }: Brief): EndCause {
  const how = closed?.how === "merged" ? `merged into ${closed.into}` : closed?.how;
  const why = `Brief ${number} was ${how}.${closed?.reason ? ` ${closed.reason}` : ""}`;
  return { kind: closed?.how === "merged" ? "stop" : "stopped", why, isClosed: true };
}

/** STOP is not the end while the git host may lack a push, or hold a comment that was not read. */
export function endWhenBehindHost(state: TeamState, trouble: string | undefined): EndCause | undefined {
  if (!trouble || !isFollowing(state)) return undefined;
  return { kind: "wait", why: `The team is not in step with the git host: ${trouble}` };
}

/** With nothing under way and nothing to start, it ends unless something will move without being started again. */
export function endWhenIdle(turn: Turn, facts: IdleFacts): EndCause | undefined {
  const { lanes, tasks } = turn.state;
  if (facts.cap) return { kind: "cap", why: facts.cap.note };
  const heldByPerson = lanes.stopped.some((name) => !facts.stoppedBefore.includes(name)) && tasks.size > 0;
  if (heldByPerson || lanes.paused || facts.isBusy || nextResume(turn) !== undefined) return undefined;
  const why = hostTrouble(turn.state, [], facts.machine, true);
  if (why) return { kind: "wait", why };
  if (facts.stay || (facts.hasCompany && facts.verdict !== "WAIT")) return undefined;
  const stopped = lanes.stopped.map((name) => ` ${name} is stopped, until teamwork start ${name}.`);
  return { kind: "wait", why: `Only a person can go on from here.${stopped.join("")}` };
}
