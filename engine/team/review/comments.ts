import { refusal } from "../../failure.ts";
import { count, indent, lines } from "../../text.ts";
import { requireOpenBrief } from "../briefs/lookup.ts";
import { briefOfTask } from "../briefs/state.ts";
import type { TeamEvent } from "../events.ts";
import { USER } from "../person/state.ts";
import { decideGive } from "../tasks/add.ts";
import { findTask } from "../tasks/lookup.ts";
import { tellOfChange } from "../tasks/requirements.ts";
import { newTask } from "../tasks/state.ts";
import type { Task } from "../tasks/task.ts";
import { requireNotLanding } from "../tasks/transitions.ts";
import { requireRight, type Turn } from "../turn.ts";
import { findingMaker } from "./verdict.ts";

/** The person's own review: all of their comments at once, as one round of findings. It counts toward no dispute. */

interface Commented {
  /** The task that has the findings. */
  task: string;
  events: TeamEvent[];
}

function commenting({ by }: Turn, task: Task, comments: readonly string[]): TeamEvent {
  const findings = comments.map(findingMaker(task, by));
  return { type: "review.commented", task: task.id, findings, tree: task.submission?.tree };
}

function requirePerson(turn: Turn): void {
  if (turn.by !== USER) requireRight(turn, "direct", "pass on the person's comments");
}

/** Work that has landed is changed by a new task. */
function followUp(turn: Turn, about: string, brief: number | undefined, comments: readonly string[]): Commented {
  const title = `Address ${count(comments.length, "review comment")} on ${about}`;
  const body = `The person has reviewed ${about}, which has landed. Their comments are this task's findings.`;
  const { events } = decideGive({ ...turn, by: "ceo" }, [{ role: "developer", priority: "P1", title, body, brief }]);
  const [task] = events.flatMap((event) => (event.type === "task.added" ? newTask(event) : []));
  return { task: task?.id ?? "", events: task ? [...events, commenting(turn, task, comments)] : [] };
}

export function decideComments(turn: Turn, id: string, comments: readonly string[]): Commented {
  requirePerson(turn);
  const task = findTask(turn.state, id);
  if (task.status === "dropped")
    throw refusal(
      "task-closed",
      `${id} was dropped.`,
      `For more work on it, run \`teamwork task add ${task.role} "<title>"\`.`,
    );
  if (task.status === "done") {
    const brief = briefOfTask(turn.state.briefs, task);
    return followUp(turn, id, brief?.closed ? undefined : brief?.number, comments);
  }
  requireNotLanding(turn, task);
  const detail = `The person has reviewed round ${task.round}, and asks for changes.`;
  const told = lines(
    `The person's findings on ${id}:`,
    comments.map((comment) => indent(comment)),
  );
  const next: TeamEvent[] =
    task.status === "review"
      ? [{ type: "task.returned", task: id, cause: "review", detail }]
      : tellOfChange(turn, [task], told);
  return { task: id, events: [commenting(turn, task, comments), ...next] };
}

export function decideBriefComments(turn: Turn, brief: number, comments: readonly string[]): Commented {
  requirePerson(turn);
  requireOpenBrief(turn.state, brief);
  return followUp(turn, `brief ${brief}`, brief, comments);
}
