import { refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import { closingBriefs } from "../briefs/closing.ts";
import { briefsOn } from "../briefs/scope.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import type { TeamState } from "../state.ts";
import { decideAdd } from "../tasks/add.ts";
import { closedTasks, findTask } from "../tasks/lookup.ts";
import { dependsOn, type Submission, type Task } from "../tasks/task.ts";
import { type Created, requireRight, type Turn } from "../turn.ts";

export function findRevertible(turn: Turn, id: string): Task & { mergeCommit: string } {
  requireRight(turn, "direct", "revert a task");
  const { state } = turn;
  const task = findTask(state, id);
  const { mergeCommit, merges } = task;
  const show = `Run \`teamwork task show ${id}\`.`;
  if (!mergeCommit) {
    const drop = `To give it up, run \`teamwork task set ${id} --status dropped --reason "<why>"\`.`;
    throw refusal(
      "never-landed",
      `${id} has not landed, so there is nothing to revert.`,
      state.tasks.get(id) ? drop : show,
    );
  }
  if (merges) throw refusal("not-revertible", `${id} only took in the branch that its brief was cut from.`, show);
  if (state.landed.reverted.includes(id)) throw refusal("already-reverted", `${id} is already reverted.`, show);
  const [pending] = state.tasks.filter(({ reverts }) => reverts === id);
  if (!pending) return { ...task, mergeCommit };
  throw refusal(
    "already-reverted",
    `${pending.id} reverts ${id}, and has yet to land.`,
    `Run \`teamwork task show ${pending.id}\`.`,
  );
}

/** The inverse is a task like any other, but the person's word stands for its review. `branchFor` gives its branch and worktree. */
export function decideRevert(
  turn: Turn,
  id: string,
  submission: Submission,
  branchFor: (task: string) => { branch: string; worktree: string },
): Created {
  const { role, title, brief } = findRevertible(turn, id);
  const task = nextId(turn.state.ids, "T");
  const pr = nextId(turn.state.ids, "P");
  const own = briefsOn(turn).find(({ number }) => number === brief)?.number;
  const draft = {
    role,
    title: `revert: ${oneLine(title, 150)}`,
    priority: "P0",
    exempt: true,
    reverts: id,
    brief: own,
  } as const;
  return {
    id: task,
    events: [
      ...decideAdd(turn, [draft]).events,
      { type: "task.claimed", task, lane: turn.by },
      { type: "task.branched", task, ...branchFor(task), fork: submission.from },
      { type: "task.submitted", task, pr, ...submission },
      { type: "task.approved", task, pr },
    ],
  };
}

/** The tasks, landed or open, that were built on this one. */
export function builtOn(state: TeamState, id: string): string[] {
  const landed = closedTasks(state).flatMap(({ event }) => (event.mergeCommit ? { ...event, id: event.task } : []));
  return [...landed, ...state.tasks.all()].filter((task) => dependsOn(task, id)).map((task) => task.id);
}

/** A quick brief's checks came from its one task. With that task reverted, nothing is left of it. */
export function decideDropReverted(turn: Turn, id: string): TeamEvent[] {
  const brief = briefsOn(turn).find(({ quick, landings }) => quick === id && landings === 1);
  if (!brief || turn.state.tasks.count((task) => task.brief === brief.number) > 0) return [];
  return closingBriefs(turn, [brief.number], { how: "dropped", into: turn.base, reason: `${id} was reverted.` });
}
