import { oneLine } from "../../text.ts";
import { isOfKind, type Reason } from "../loop/reason.ts";
import type { TeamState } from "../state.ts";
import type { EndCause } from "../supervisor/ending.ts";
import { type Ended, endedRun, familyOf, graphNamed, graphsOf } from "./lookup.ts";
import { nextMove } from "./moves.ts";
import type { EndedRun } from "./state.ts";

/** What a supervisor owes to the workflow runs of its team. */

export function endingText({ runId, workflow, status, state, note }: EndedRun): string {
  const how = { done: "is done", failed: `has failed in ${state}`, cancelled: "is cancelled" }[status];
  return `${runId} (${workflow}) ${how}.${note ? ` ${oneLine(note, 300)}` : ""}`;
}

/** Whether a run that was cut off may go on unasked. A command might do its harm twice, so that is left to the person. */
export function isSafeToRepeat(state: TeamState, root: string): boolean {
  const graphs = graphsOf(state, root);
  return familyOf(state, root).every((run) => {
    const move = nextMove(graphNamed(graphs, run.workflow), run);
    return (
      move.kind !== "act" || move.actions.every(({ slot, action }) => action.kind !== "shell" || /^guard/.test(slot))
    );
  });
}

/** The root runs that have ended lately, oldest first. */
export function latestEnded(state: TeamState): Ended[] {
  return state.workflows.recent
    .flatMap((runId) => endedRun(state, runId) ?? [])
    .filter((run) => run.root === run.runId);
}

export function endedUnderSupervisor(state: TeamState): Ended[] {
  return latestEnded(state).filter(({ seq }) => seq > state.workflows.supervisedFrom);
}

/** Whether there is a brief, or criteria in place of one, for STOP to prove. */
export function isStopWanted({ briefs, criteria }: TeamState): boolean {
  return briefs.list.length > 0 ? briefs.list.some(({ closed }) => !closed) : Object.keys(criteria.byId).length > 0;
}

export function isLedByWorkflows(state: TeamState): boolean {
  return !isStopWanted(state) && Object.keys(state.workflows.open).length + state.workflows.recent.length > 0;
}

/**
 * Where only workflows were asked for, they say when the work is done, and STOP does not. `open` are the runs that have
 * not ended. Gives nothing where the supervisor's own cause stands.
 */
export function endOfWorkflows(state: TeamState, cause: EndCause, open: readonly string[]): EndCause | undefined {
  const ended = endedUnderSupervisor(state);
  if (isStopWanted(state) || ended.length + open.length === 0) return undefined;
  if (cause.kind === "cap" || (cause.kind === "stopped" && !cause.isClosed)) return cause;
  const isLeft = open.length + state.tasks.size + Object.keys(state.questions).length > 0;
  if (isLeft) return cause.kind === "wait" ? cause : { kind: "wait", why: "Only a person can go on from here." };
  if (ended.some(({ status }) => status === "failed")) return { kind: "wait", why: "A workflow has failed." };
  const why = ended.map(endingText).join(" ");
  return { kind: ended.some(({ status }) => status === "done") ? "stop" : "stopped", why };
}

/** A workflow has its own checks, so what only STOP would need does not hold it up. */
export function holdsUpWorkflows(reason: Reason): boolean {
  return !isOfKind(reason, "proof") && !/^no-|-stale$|^gate-waits$/.test(reason.code);
}
