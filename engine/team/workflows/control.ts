import { cannotAnswer, refusal } from "../../failure.ts";
import { some } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import type { PersonAnswer } from "../person/state.ts";
import type { TeamState } from "../state.ts";
import { decideStatus } from "../tasks/change.ts";
import { requireRight, type Turn } from "../turn.ts";
import { ending } from "./advance.ts";
import { objectionTo } from "./choices.ts";
import { awaitedBy, findRun, graphNamed, graphsOf, openRun, runAsking, waitsOf } from "./lookup.ts";
import { actionIn } from "./moves.ts";
import type { WorkflowRun } from "./state.ts";

function findOpenRun(state: TeamState, runId: string): WorkflowRun {
  const run = findRun(state, runId);
  if (!("status" in run)) return run;
  const hint = `Run \`teamwork workflow trace ${runId}\` to see how.`;
  throw refusal("run-ended", `${runId} has already ended as ${run.status}.`, hint);
}

/** Ends a run and its children, and takes back their questions and the tasks that nobody has begun. */
export function decideCancel(turn: Turn, runId: string, reason = `Cancelled by ${turn.by}.`): TeamEvent[] {
  const { state } = turn;
  const cancel = (run: WorkflowRun): TeamEvent[] => [
    ...awaitedBy(run).flatMap(({ task = "", question = "", child = "" }): TeamEvent[] => {
      const why = `The workflow run ${runId} was cancelled.`;
      const [inner, open] = [openRun(state, child), state.tasks.get(task)];
      if (inner) return cancel(inner);
      if (state.questions[question]) return [{ type: "question.withdrawn", question, reason: why }];
      // The run filed the task, so taking it back needs no right of the one who cancels.
      return open?.status === "todo" && !open.branch ? decideStatus({ ...turn, by: "ceo" }, task, "dropped", why) : [];
    }),
    ending(run, "cancelled", reason),
  ];
  const run = findOpenRun(state, runId);
  if (run.by !== turn.by) requireRight(turn, "dispatch", `cancel a run that ${run.by} started`);
  return cancel(run);
}

/** The one question that a run waits on. */
export function questionOfRun(state: TeamState, runId: string): string {
  const waits = waitsOf(state, findOpenRun(state, runId));
  const [only, ...others] = waits.flatMap(({ question = "" }) => state.questions[question]?.id ?? []);
  if (only === undefined) {
    const hint = `Run \`teamwork workflow continue ${runId}\` to see what it waits for.`;
    throw refusal("no-question", `${runId} is not waiting for an answer.`, hint);
  }
  if (others.length === 0) return only;
  const message = `${runId} waits for several answers: ${some([only, ...others])}.`;
  throw cannotAnswer("ambiguous-question", message, `Name one: \`teamwork answer ${only} "<answer>"\`.`);
}

/** Refuses an answer that the run which asked could not use. */
export function requireUsable(state: TeamState, answer: PersonAnswer & { id: string }): void {
  const asking = runAsking(state, answer.id);
  if (!asking) return;
  const { run, slot } = asking;
  const action = actionIn(graphNamed(graphsOf(state, run.root), run.workflow), run.state, slot);
  if (action.kind !== "human") return;
  const objection = objectionTo(action.options, answer);
  if (objection === undefined) return;
  const hint = `The person runs \`teamwork answer ${answer.id} "<choice>"\`, or gives a reason after a colon: "<choice>: <why>".`;
  const fail = action.options.personOnly && answer.relayed ? refusal : cannotAnswer;
  throw fail("unusable-answer", `${answer.id} is asked by the run ${run.runId}, and ${objection}.`, hint);
}
