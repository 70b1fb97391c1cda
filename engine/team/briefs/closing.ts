import { refusal } from "../../failure.ts";
import type { EventOf, RecordedEvent, TeamEvent } from "../events.ts";
import { evolveRecord, type Slice } from "../slice.ts";
import { SLICES, type TeamState } from "../state.ts";
import { closing } from "../tasks/change.ts";
import { closedTasks } from "../tasks/lookup.ts";
import { dependsOn } from "../tasks/task.ts";
import { requireNotLanding } from "../tasks/transitions.ts";
import { sourceOf } from "../tracker/feedback.ts";
import { decideUnheld } from "../tracker/trust.ts";
import { ENGINE, requireRight, type Turn } from "../turn.ts";
import { requireOpenBrief } from "./lookup.ts";

import { baseOfBrief, branchOn, briefsOn, hasOpenTasks, isOn, type Scope } from "./scope.ts";
import { type Brief, type BriefEnd, briefOfTask } from "./state.ts";

/** Where git shows that the work of some briefs has gone. */
export interface Merge {
  briefs: number[];
  into: string;
  commit: string;
}

/** Closes those of these briefs of `turn.base` that are open, with their open tasks and questions. */
export function closingBriefs(turn: Turn, numbers: readonly number[], end: BriefEnd): TeamEvent[] {
  const { state } = turn;
  const open = briefsOn(turn);
  const ending = open.filter(({ number }) => numbers.includes(number));
  const isLast = ending.length > 0 && ending.length === open.length && branchOn(turn) !== undefined;
  const isTheirs = (brief: Brief | undefined): boolean => isLast || ending.some((each) => each === brief);
  const tasks = state.tasks.filter((task) => isOn(turn, task) && isTheirs(briefOfTask(state.briefs, task)));
  for (const task of tasks) requireNotLanding(turn, task);
  const pull = isLast ? branchOn(turn)?.pull : undefined;
  const reason = `Its brief was ${end.how}.`;
  const staying = state.tasks.all().filter((task) => !tasks.includes(task));
  const questions = Object.values(state.questions).filter(
    ({ id, task, base }) =>
      tasks.some((each) => each.id === task) ||
      ending.some(({ question, plan }) => question === id || plan?.question === id) ||
      (isLast && base === turn.base),
  );
  return [
    ...questions.map(({ id, task }): TeamEvent => ({ type: "question.withdrawn", question: id, task, reason })),
    ...(pull ? decideUnheld(turn, sourceOf(pull.number), []) : []),
    ...tasks.map((task) => {
      const stranded = staying.filter((each) => dependsOn(each, task.id)).map(({ id }) => id);
      return closing(task, { how: "dropped", reason, stranded });
    }),
    ...ending.map(({ number }): TeamEvent => ({ type: "brief.closed", brief: number, ...end })),
  ];
}

export function decideCloseBrief(turn: Turn, number: number, end: BriefEnd): TeamEvent[] {
  requireRight(turn, "direct", `${end.how === "dropped" ? "drop" : "close"} a brief`);
  requireOpenBrief(turn.state, number);
  return closingBriefs({ ...turn, base: baseOfBrief(turn, number) }, [number], end);
}

/** A merge in mid-work ends nothing: the tasks that are open still have to land. */
export function decideMerged(turn: Turn, { briefs, ...where }: Merge): TeamEvent[] {
  return hasOpenTasks(turn) ? [] : closingBriefs(turn, briefs, { how: "merged", ...where });
}

/** The state as it would be with these briefs closed. Reading commands never append, and must still see a merge. */
export function supposing(state: TeamState, events: readonly TeamEvent[]): TeamState {
  const record = { events, seq: Number.MAX_SAFE_INTEGER, at: "", by: ENGINE, hash: "" };
  const changed = Object.entries<Slice<never>>(SLICES as never)
    .filter(([, { on }]) => on["brief.closed"])
    .map(([name, slice]) => {
      const value = structuredClone(Reflect.get(state, name));
      evolveRecord(slice, value as never, record);
      return [name, { value }];
    });
  return Object.create(state, Object.fromEntries(changed));
}

/** The briefs that have landed work on the old base stay behind with it. The others follow the team. */
export function decideChangeBase(turn: Turn, base: string, commit: string | undefined): TeamEvent[] {
  const { state } = turn;
  const branch = state.briefBranches.find(({ name }) => name === base);
  if (branch) {
    throw refusal(
      "base-in-use",
      `${base} is the branch of an open brief.`,
      `Close that first: \`teamwork brief close ${branch.briefs[0]}\`.`,
    );
  }
  const briefs = briefsOn(turn);
  const left = briefs.filter(({ landings }) => landings > 0 || branchOn(turn)).map(({ number }) => number);
  const [begun] = state.tasks.filter(
    (task) => !task.base && (task.branch || left.includes(briefOfTask(state.briefs, task)?.number ?? 0)),
  );
  if (begun) {
    const hint = "Let it land, or drop it. For other work meanwhile, give a brief a branch of its own with --branch.";
    throw refusal("base-in-use", `${begun.id} is open on ${turn.base}.`, hint);
  }
  return [
    // A pull request is still followed, on what is now only its own branch.
    ...closingBriefs(turn, branchOn(turn) ? [] : left, {
      how: "closed",
      into: turn.base,
      reason: `The team moved to ${base}.`,
    }),
    ...briefs.flatMap(({ number }): TeamEvent[] =>
      commit && !left.includes(number) ? [{ type: "brief.began", brief: number, commit }] : [],
    ),
    { type: "base.changed", from: turn.base, base },
  ];
}

/** The landings that this base must hold: those of its open briefs, and on the team's own base those of no brief. */
export function landingsDemanded(scope: Scope): RecordedEvent<EventOf<"task.closed">>[] {
  const { briefs, landed } = scope.state;
  return closedTasks(scope.state).filter(({ seq, event }) => {
    if (!event.mergeCommit || landed.waived.includes(event.task)) return false;
    const brief = briefOfTask(briefs, event, seq);
    if (brief) return !brief.closed && baseOfBrief(scope, brief.number) === scope.base;
    return isOn(scope, event) && seq > briefs.baseChangedAt;
  });
}

/** The briefs that are not this base's own, and whose criteria it must pass if it holds their work. */
export function deliveredElsewhere(scope: Scope): Brief[] {
  return scope.state.briefs.list.filter(({ number, closed, lastLanding, finished, acceptance }) =>
    closed
      ? closed.how !== "dropped"
      : lastLanding && (finished || acceptance) && baseOfBrief(scope, number) !== scope.base,
  );
}
