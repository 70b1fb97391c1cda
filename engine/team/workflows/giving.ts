import { refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { findInstance, findRole, instancesOf, parseName } from "../roster/names.ts";
import type { Role } from "../roster/roles.ts";
import { decideHire } from "../roster/staffing.ts";
import type { TeamState } from "../state.ts";
import { decideAdd, decideGive } from "../tasks/add.ts";
import { findTask } from "../tasks/lookup.ts";
import type { Turn } from "../turn.ts";
import type { AgentOptions } from "./graph.ts";
import type { WorkflowRun, WorkflowWait } from "./state.ts";

type Render = (template: string) => string;

/** A variable that nothing has filled in yet names no task, and one that was dropped has nothing to say. */
export function tasksRead(state: TeamState, reads: readonly string[] = [], text: Render): string[] {
  return reads.map((each) => text(each).trim()).filter((id) => id && findTask(state, id).status === "done");
}

/** An instance that has no other task of this state. Where all have one, another joins. */
function distinctLane(turn: Turn, run: WorkflowRun, role: Role): { lane: string; hired: TeamEvent[] } {
  const { roster } = turn.state;
  const taken = Object.values(run.slots).map((each) => each.lane);
  const free = instancesOf(roster, role).find((each) => !taken.includes(each));
  if (free !== undefined) return { lane: free, hired: [] };
  const hired = decideHire(turn, [role]);
  const [lane] = hired.flatMap((event) => (event.type === "instance.joined" ? event.instance : []));
  if (lane !== undefined) return { lane, hired };
  throw refusal("one-instance", `A team has one ${role}, who has a task of this state.`, "Leave out `distinct`.");
}

/** The task of an `agent` action. */
export function giveTask(
  turn: Turn,
  run: WorkflowRun,
  { role: named, input, title, accept, distinct, noReview: exempt, reads, ...terms }: AgentOptions,
  text: Render,
): WorkflowWait & { events: TeamEvent[] } {
  const { roster } = turn.state;
  const name = text(named);
  const role = findRole(roster, name);
  const asked = parseName(name).instance === undefined || name === role ? undefined : findInstance(roster, name);
  const { lane, hired } = distinct && !asked ? distinctLane(turn, run, role) : { lane: asked, hired: [] };
  const body = text(input).trimEnd();
  const heading = oneLine(title === undefined ? (body.trim().split("\n")[0] ?? "") : text(title), 200);
  const draft = { role, title: heading || `${run.workflow}: ${run.state}`, body, accept: accept?.map(text), exempt };
  const deps = tasksRead(turn.state, reads, text);
  const { events, outcomes } = (lane === undefined ? decideGive : decideAdd)(turn, [{ ...draft, deps, ...terms }]);
  const task = outcomes[0]?.task ?? "";
  const assigned: TeamEvent[] = lane === undefined ? [] : [{ type: "task.assigned", task, lane }];
  return { task, lane, events: [...hired, ...events, ...assigned] };
}
