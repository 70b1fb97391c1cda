import { archiveAndRecord, archivedText } from "../delivery/branches/archive.ts";
import { branchesOf, branchOf } from "../delivery/branches/names.ts";
import { startBranch } from "../delivery/branches/start.ts";
import { syncBranch } from "../delivery/branches/sync.ts";
import { setUpAgain } from "../delivery/dev/checkouts.ts";
import { badInput, nothingToDo } from "../failure.ts";
import { detail, summarize } from "../project/text/tasks.ts";
import { git } from "../system/git/git.ts";
import { branchTip } from "../system/git/revisions.ts";
import { findInstance } from "../team/roster/names.ts";
import { findOpenTask, replayTask } from "../team/tasks/lookup.ts";
import { lines, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";

command({
  name: "branch start",
  summary: "Make a task's branch from the current base, in a worktree of its own; claims the task if it is free",
  access: { effect: "runs", who: "anyone", from: "box" },
  forcible: true,
  args: ["task"],
  doer: "agent",
  ownTask: true,
  input: () => ({
    task: f.ownTask(),
    agent: f.optional(f.name("the instance that works on it (default: its holder)")),
    worktree: f.flag("use a worktree of its own (the default)"),
    here: f.limited({ who: "person" }, f.flag("use the current checkout")),
  }),
  async run({ task, agent, worktree, here = false }, session) {
    if (worktree && here) throw badInput("--worktree and --here exclude each other.", "Give one of the two.");
    await session.settle();
    const unnamed = session.by === "ceo" ? (findOpenTask(session.state, task).owner ?? session.by) : session.by;
    await startBranch(session, task, agent === undefined ? unnamed : findInstance(session.state.roster, agent), here);
    return { task: detail(session, task) };
  },
  text: ({ task }) =>
    lines(
      `${task.id} is on ${task.branch}, in ${task.worktree}`,
      task.next && `${task.status === "review" ? "Next" : "Commit the work there, then"}: ${task.next}`,
    ),
});

command({
  name: "branch sync",
  summary: "Merge the current base into a task's branch",
  access: { effect: "runs", who: "anyone", from: "box" },
  args: ["task"],
  doer: "agent",
  input: () => ({
    task: f.ownTask(),
    agent: f.optional(f.name("its holder")),
  }),
  ownTask: true,
  async run({ task }, session) {
    return { ...(await syncBranch(session, task)), task: detail(session, task) };
  },
  text: ({ changed, task }) =>
    lines(`${task.id} ${changed ? "now has" : "already has"} the current base.`, `Next: ${task.next}`),
});

command({
  name: "branch setup",
  summary: "Apply the links and Worktree.Setup to a task's worktree again",
  access: { effect: "runs", who: "anyone", from: "box" },
  args: ["task"],
  input: () => ({ task: f.ownTask() }),
  ownTask: true,
  async run({ task }, session) {
    await setUpAgain(session, task);
    return { task: detail(session, task) };
  },
  text: ({ task }) => `The worktree of ${task.id} is set up: ${task.worktree}`,
});

listCommand("branches", {
  name: "branch list",
  summary: "List the task branches, and how far each is from the base",
  access: { effect: "reads", who: "anyone", from: "box" },
  async run(_, { team, state }) {
    const { tasks } = await branchesOf(team, team.base.name);
    const branches = [];
    for (const id of tasks) {
      const branch = branchOf(team, id);
      const task = replayTask(state, id);
      const base = (await branchTip(team.project.root, task?.base ?? team.base.name))?.commit;
      const counts = base
        ? await git(team.project.root, ["rev-list", "--left-right", "--count", `${base}...refs/heads/${branch}`, "--"])
        : "";
      const [behind = 0, ahead = 0] = counts.split("\t").map(Number);
      const { status = "unknown", owner = null, worktree = null } = task ? summarize(task) : {};
      branches.push({ task: id, branch, status, owner, worktree, ahead, behind });
    }
    return { branches };
  },
  text: ({ branches }) =>
    lines(
      table(
        branches.map(({ task, status, owner, ahead, behind, worktree }) => [
          task,
          status,
          owner ?? "",
          `${ahead} ahead, ${behind} behind`,
          worktree ?? "",
        ]),
      ),
    ) || "No task branches.",
});

command({
  name: "branch archive",
  summary: "Move a closed task's branch to an archive ref, keeping its commits",
  access: { effect: "changes", who: "anyone", from: "box" },
  args: ["task"],
  input: () => ({ task: f.task() }),
  async run({ task }, session) {
    await session.settle();
    const archived = await archiveAndRecord(session, task);
    if (!archived) throw nothingToDo("no-branch", `${task} has no branch.`, "Run `teamwork branch list`.");
    return archived;
  },
  text: archivedText,
});
