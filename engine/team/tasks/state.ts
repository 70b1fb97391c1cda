import type { EventOf, Stamp } from "../events.ts";
import { evolve, type Handlers, type Slice } from "../slice.ts";
import { Subject } from "../subjects.ts";
import type { Changes, TaskEvent } from "./events.ts";
import { OpenTasks } from "./open.ts";
import { dependsOn, type Task } from "./task.ts";

function change(task: Task, { body, accept: _a, verify: _v, forbid: _f, ...terms }: Changes): void {
  Object.assign(task, terms);
  if (body !== undefined) task.bodyLength = body.length || undefined;
  if (terms.deps) task.lostDeps = task.lostDeps?.filter((id) => dependsOn(task, id));
}

export function newTask({ type: _, task: id, key: _key, ...rest }: EventOf<"task.added">): Task {
  const { role, title, priority, deps } = rest;
  const task: Task = { id, role, title, status: "todo", priority, deps };
  change(task, rest);
  return task;
}

/** Leaving review voids the submission and every verdict on it. */
function move(task: Task, to: Partial<Task>): void {
  const voided = {
    submission: undefined,
    claim: undefined,
    passes: undefined,
    approval: undefined,
    allowed: undefined,
  };
  Object.assign(task, voided, { reason: undefined, handback: undefined }, to);
}

export const taskEffects: Handlers<Task> = {
  "task.changed": (task, { changes }) => change(task, changes),
  "task.assigned": (task, { lane }, { at }) => move(task, { status: "todo", owner: lane, since: at }),
  "task.claimed": (task, { lane }, { at }) => {
    const holders = [...new Set([...(task.holders ?? []), lane])];
    move(task, { status: "doing", owner: lane, since: at, holders, returned: undefined });
  },
  "task.released": (task) => {
    move(task, { status: "todo", owner: undefined, since: undefined, returned: task.setback ? true : undefined });
  },
  "task.blocked": (task, { reason, handback }) =>
    move(task, { status: "blocked", reason, handback, commentedTree: undefined }),
  "task.branched": (task, { branch, worktree, fork }) => {
    Object.assign(task, { branch, worktree }, fork && { forks: [fork] });
  },
  "task.synced": (task, { fork }) => Object.assign(task, { forks: [...(task.forks ?? []), fork] }),
  "task.reproduced": (task, { command }) => Object.assign(task, { repro: command }),
  "task.checking": (task) => move(task, { status: "selfcheck", returned: undefined }),
  "task.submitted": (task, { type: _, task: _id, text: _text, pr, ...submission }, { at }) => {
    const round = (task.round ?? 0) + 1;
    move(task, { status: "review", pr, round, submission: { ...submission, at }, setback: undefined });
  },
  "task.returned": (task, { cause, detail }, { at }) => {
    // After a failed self-check the holder is still at it, so there is nothing to pick up.
    move(task, { status: "doing", since: at, setback: detail, returned: cause !== "selfcheck" || undefined });
  },
  "review.claimed": (task, { reviewer }, { at }) => Object.assign(task, { claim: { by: reviewer, since: at } }),
  "review.released": (task) => Object.assign(task, { claim: undefined }),
  "review.ruled": (task, { reviewer, result, findings, resolved }) => {
    const all = new Map([...(task.findings ?? []), ...findings].map((finding) => [finding.id, finding]));
    task.findings = [...all.values()].map((each) => ({ ...each, open: each.open && !resolved.includes(each.id) }));
    task.claim = undefined;
    if (result === "pass") task.passes = [...(task.passes ?? []), reviewer];
    else task.failedTrees = [...(task.failedTrees ?? []), task.submission?.tree ?? ""];
  },
  "review.commented": (task, { findings, tree = task.commentedTree }) =>
    Object.assign(task, { findings: [...(task.findings ?? []), ...findings], commentedTree: tree }),
  "landing.allowed": (task) => Object.assign(task, { allowed: true, reason: undefined }),
  "bar.accepted": (task, { accepted }, { by }) =>
    Object.assign(task, { accepted: [...(task.accepted ?? []), ...accepted.map((each) => ({ ...each, by }))] }),
  "task.approved": (task, _, { seq, hash }) => Object.assign(task, { approval: { seq, hash }, claim: undefined }),
  "landing.waiting": (task, { reason }) => Object.assign(task, { reason }),
  "task.closed": (task, { status, mergeCommit, reason }) => {
    Object.assign(task, { status, mergeCommit, reason, worktree: undefined, claim: undefined, returned: undefined });
  },
};

function evolveOpenTask(open: OpenTasks, event: TaskEvent, stamp: Stamp): void {
  const task = open.get(event.task);
  if (task) evolve(taskEffects, task, event, stamp);
}

/** The open tasks. A dependency that is not among them is done, unless it is in the task's `lostDeps`. */
export const tasks: Slice<OpenTasks> = {
  initial: () => new OpenTasks(),
  packing: { pack: (open) => open.pack(), unpack: (text) => new OpenTasks(text) },
  files: (event) => {
    if (event.type === "task.closed") return [Subject.closed];
    return event.type === "task.added" && event.key !== undefined ? [Subject.key(event.key)] : undefined;
  },
  on: {
    ...Object.fromEntries(Object.keys(taskEffects).map((type) => [type, evolveOpenTask])),
    "task.added": (open, event) => open.add(newTask(event)),
    "task.closed": (open, { task: id, stranded = [] }) => {
      open.remove(id);
      for (const task of stranded.flatMap((each) => open.get(each) ?? []))
        task.lostDeps = [...(task.lostDeps ?? []), id];
    },
  },
};

function forget(byTask: Record<string, unknown>, { task }: { task: string }): void {
  delete byTask[task];
}

/** Each open task's worktree: small, so that finding who acts does not load every task. */
export const worktrees: Slice<Record<string, string>> = {
  initial: () => ({}),
  on: {
    "task.branched": (byTask, { task, worktree }) => Object.assign(byTask, { [task]: worktree }),
    "task.closed": forget,
  },
};

/** Landings that may have moved the base and are not recorded as landed yet. */
export const landings: Slice<Record<string, { commit: string; runs: string[]; at: string }>> = {
  initial: () => ({}),
  on: {
    "landing.prepared": (byTask, { task, commit, runs }, { at }) =>
      Object.assign(byTask, { [task]: { commit, runs, at } }),
    "landing.waiting": forget,
    "task.checking": forget,
    "task.claimed": forget,
    "task.returned": forget,
    "task.closed": forget,
  },
};

const LATEST_LANDINGS = 64;

/** How many tasks have landed, the approvals that the latest cite, and those that the base need no longer hold. */
export const landed: Slice<{ count: number; latest: string[]; waived: string[]; reverted: string[] }> = {
  initial: () => ({ count: 0, latest: [], waived: [], reverted: [] }),
  on: {
    "task.closed": (state, { mergeCommit, approval }) => {
      if (!mergeCommit) return;
      state.count++;
      if (state.latest.push(approval?.hash ?? mergeCommit) > LATEST_LANDINGS) state.latest.shift();
    },
    "landing.reverted": (state, { task }) => state.reverted.push(task),
    "landing.waived": (state, { task }) => state.waived.push(task),
  },
};
