import { badInput, Failure } from "../failure.ts";
import {
  briefText,
  detail,
  detailText,
  moreRows,
  summarize,
  type TaskDetail,
  taskLine,
} from "../project/text/tasks.ts";
import { decideFaultFound } from "../team/briefs/acceptance.ts";
import { findInstance, findRole, parseName } from "../team/roster/names.ts";
import { decideGive } from "../team/tasks/add.ts";
import { decideChange, decideStatus } from "../team/tasks/change.ts";
import { decideAssign, decideNext, decideReclaim, decideRelease } from "../team/tasks/claims.ts";
import { closedTasks } from "../team/tasks/lookup.ts";
import type { TaskOutline } from "../team/tasks/open.ts";
import { reportOfTask } from "../team/tasks/reports.ts";
import { isClosedStatus, STATUSES } from "../team/tasks/task.ts";
import { count, lines, short } from "../text.ts";
import { command, f } from "./core/command.ts";
import { instanceMeant } from "./core/execute.ts";
import { draftFields, requireSoundVerify, termFields } from "./parts/task-fields.ts";
import type { Imported } from "./parts/task-file.ts";

/** The instance that was named ahead of the task id, if one was. */
function prefixOf(input: object): string | undefined {
  return Reflect.get(input, "taskPrefix");
}

command({
  name: "task add",
  summary: "Add a task to a role's queue, or many from a file",
  access: { effect: "records", who: "anyone", from: "box" },
  onBoard: ["role", "title", "priority", "body", "deps", "brief", "key"],
  mcpTool: "plain",
  args: ["role", "title"],
  input: () => {
    const { role, title, ...rest } = draftFields();
    const from = f.optional(
      f.file("a JSON Lines file of tasks with these fields, or - for standard input; all or nothing"),
    );
    return { role: f.optional(role), title: f.optional(title), ...rest, from };
  },
  async run({ from, ...given }, caller): Promise<Imported | { task: TaskDetail; existed: boolean }> {
    const session = caller.forLatestBrief();
    const { role, title, noReview: exempt, ...terms } = given;
    if (from !== undefined) return (await import("./parts/task-file.ts")).addFromFile(session, from, given);
    if (role === undefined || title === undefined) {
      throw badInput("A task needs a role and a title.", 'Run `teamwork task add <role> "<title>"`.');
    }
    await requireSoundVerify(session, [terms]);
    const { outcomes } = await session.decide((turn) => {
      const { brief, events } = decideFaultFound(turn);
      const added = decideGive(turn, [{ role, title, ...terms, exempt, brief: terms.brief ?? brief }]);
      return { ...added, events: [...added.events, ...events] };
    });
    return { task: detail(session, outcomes[0]?.task ?? ""), existed: !outcomes[0]?.created };
  },
  text: (result) => {
    if ("task" in result) return `${taskLine(result.task)}${result.existed ? " (that key was already added)" : ""}`;
    const range = result.created > 0 ? `, ${[...new Set([result.first, result.last])].join(" to ")}` : "";
    return `Added ${count(result.created, "task")}${range}; ${result.skipped.length} skipped for a key already added.`;
  },
});

command({
  name: "task next",
  summary: "Claim the next ready task for an instance",
  access: { effect: "records", who: "anyone", from: "box" },
  mcpTool: "plain",
  joins: ({ peek }) => !peek,
  args: ["agent"],
  doer: "agent",
  input: () => ({
    agent: f.optional(f.name("the instance that takes it")),
    start: f.limited(
      { effect: "runs" },
      f.flag("also set up its worktree, and print the whole packet; a reviewer gets its next review"),
    ),
    peek: f.flag("show it without claiming"),
  }),
  slow: ({ start }) => start === true,
  async run({ agent, start, peek }, session): Promise<{ task: TaskDetail | null; packet?: string }> {
    if (start && peek) throw badInput("--start claims the task, and --peek does not.", "Give one of the two.");
    const lane = instanceMeant(session, agent);
    // A supervisor claims the task before it starts the lane, and that lane run may take no other task.
    const given = session.caller.env.TEAMWORK_TASK;
    try {
      if (start) return await (await import("../agents/packets/next.ts")).startNext(session, lane);
      const { task } = peek
        ? decideNext(session.turn(lane), lane, given)
        : await session.decide((turn) => decideNext(turn, lane, given));
      return { task: detail(session, task.id) };
    } catch (error) {
      throw error instanceof Failure ? error.with({ data: { task: null } }) : error;
    }
  },
  text: ({ task, packet }) => packet?.trimEnd() ?? (task ? detailText({ task }) : ""),
});

command({
  name: "task list",
  summary: "List open tasks, oldest first",
  access: { effect: "reads", who: "anyone", from: "box" },
  mcpTool: "plain",
  args: ["role"],
  input: () => ({
    role: f.optional(f.name("only this role's queue, or what this instance holds")),
    status: f.optional(f.list(f.choice(STATUSES, ""), "only these statuses")),
    brief: f.brief("only this brief's"),
    all: f.flag("add closed tasks, after the open ones"),
    limit: f.limit(),
  }),
  run({ role: name, status, brief, all, limit = 50 }, { state }) {
    const role = name === undefined ? undefined : findRole(state.roster, name);
    const lane = name === undefined || name.toLowerCase() === role ? undefined : parseName(name).instance;
    const withClosed = all || status?.some(isClosedStatus);
    const wanted = (task: TaskOutline): boolean =>
      (lane ? task.owner === lane : !role || task.role === role) &&
      (!status || status.includes(task.status)) &&
      (!brief || task.brief === brief);
    const open = state.tasks.page(wanted, limit, summarize);
    const closed = withClosed ? closedTasks(state).filter(({ event }) => wanted(event)) : [];
    const earlier = closed.slice(0, limit === 0 ? undefined : limit - open.tasks.length);
    const tasks = open.tasks.concat(earlier.map(({ event }) => summarize({ ...event, id: event.task })));
    return { tasks, total: open.total + closed.length };
  },
  text({ tasks, total }, { all, status }) {
    if (total > 0) return lines(tasks.map(taskLine), moreRows(tasks.length, total));
    return all || status ? "No tasks." : "No open tasks; --all has the closed ones.";
  },
});

command({
  name: "task show",
  summary: "Show a task with its assignment, findings and next step",
  access: { effect: "reads", who: "anyone", from: "box" },
  mcpTool: "plain",
  args: ["task"],
  ownTask: true,
  input: () => ({ task: f.ownTask() }),
  run: ({ task }, session) => ({ task: detail(session, task), reportText: reportOfTask(session.state, task) }),
  text: detailText,
});

command({
  name: "task set",
  summary: "Change a task's terms or status; an empty value clears a list",
  access: { effect: "records", who: "anyone", from: "box" },
  onBoard: ["task", "priority", "title", "body", "accept", "deps", "role", "status", "reason"],
  forcible: true,
  args: ["task"],
  input: () => ({
    task: f.task(),
    status: f.optional(f.choice(STATUSES, "review and done are reached only through their gates")),
    reason: f.optional(f.text("why; needed for blocked and dropped")),
    title: f.optional(f.title("a new title")),
    role: f.optional(f.name("move it to this role's queue")),
    ...termFields(),
  }),
  async run({ task, status, reason, role, noReview: exempt, ...given }, session) {
    const { title, priority, deps, body, area, bug, reviewers, paths, accept, verify, forbid } = given;
    const terms = { title, priority, deps, body, area, bug, reviewers, paths, accept, verify, forbid, exempt };
    const changes = { ...terms, role: role === undefined ? undefined : findRole(session.state.roster, role) };
    if (status === undefined && Object.values(changes).every((value) => value === undefined)) {
      throw badInput("Nothing was given to change.", "Run `teamwork task set --help`.");
    }
    await requireSoundVerify(session, [changes]);
    const events = await session.commit((turn) => [
      ...decideChange(turn, task, changes),
      ...(status ? decideStatus(turn, task, status, reason) : []),
    ]);
    const kept = events.some((event) => event.type === "task.closed" && event.branch)
      ? await (await import("../delivery/branches/archive.ts")).archiveAndTell(session, task)
      : undefined;
    return { task: detail(session, task), kept };
  },
  text: ({ task, kept }) => lines(briefText({ task }), kept),
});

command({
  name: "task assign",
  summary: "Reserve a task that is not begun for an instance",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["task", "to"],
  input: () => ({
    task: f.task(),
    to: f.optional(f.name("the instance")),
    agent: f.optional(f.name("the same as --to")),
  }),
  async run(input, session) {
    const lane = input.to ?? input.agent ?? prefixOf(input);
    if (lane === undefined)
      throw badInput("No instance was named.", `Run \`teamwork task assign ${input.task} <instance>\`.`);
    await session.commit((turn) => decideAssign(turn, input.task, findInstance(turn.state.roster, lane)));
    return { task: detail(session, input.task) };
  },
  text: briefText,
});

command({
  name: "task release",
  summary: "Put a held task back in its queue, with its branch",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["task", "agent"],
  ownTask: true,
  input: () => ({
    task: f.ownTask(),
    agent: f.optional(f.name("release it only if this instance still holds it")),
    reason: f.optional(f.text("why")),
  }),
  async run(input, session) {
    const holder = input.agent ?? prefixOf(input);
    await session.commit((turn) =>
      decideRelease(turn, input.task, holder && findInstance(turn.state.roster, holder), input.reason),
    );
    return { task: detail(session, input.task) };
  },
  text: briefText,
});

command({
  name: "task handback",
  summary: "Give back an assignment that is wrong, already done or unclear, with options and a recommendation",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["task"],
  ownTask: true,
  input: () => ({
    task: f.ownTask(),
    reason: f.text("what is wrong with it"),
    option: f.optional(f.repeated(f.text(""), "a way forward")),
    recommend: f.text("the way that you would take"),
  }),
  async run({ task, reason, option = [], recommend }, session) {
    const { decideHandback } = await import("../team/tasks/handback.ts");
    await session.commit((turn) => decideHandback(turn, task, { reason, options: option, recommend }));
    return { task: detail(session, task) };
  },
  text: ({ task }) => `${task.id} is blocked, with its work kept, until the CEO decides.`,
});

command({
  name: "task reclaim",
  summary: "Take a task, with its branch and worktree, from its holder",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["task"],
  input: () => ({ task: f.task(), as: f.name("its new holder"), reason: f.text("why") }),
  async run({ task, as, reason }, session) {
    await session.commit((turn) => decideReclaim(turn, task, findInstance(turn.state.roster, as), reason));
    return { task: detail(session, task) };
  },
  text: detailText,
});

command({
  name: "task revert",
  summary: "Land the inverse of a landed task through the gates, and say which tasks and criteria that affects",
  access: { effect: "runs", who: "person", from: "mcp" },
  onBoard: ["task", "reason"],
  args: ["task"],
  input: () => ({ task: f.task(), reason: f.text("why; it becomes the commit's body") }),
  async run({ task, reason }, session) {
    const { id, ...reversion } = await (await import("../delivery/landing/revert.ts")).revertTask(
      session,
      task,
      reason,
    );
    return { reverted: task, task: detail(session, id), ...reversion };
  },
  text: ({ reverted, task, affected: { tasks, criteria, tests }, notes }) =>
    lines(
      `${reverted} is reverted: ${task.id} landed as ${short(task.mergeCommit ?? "")}.`,
      tasks.length > 0 ? `Built on it, or on its files: ${tasks.join(", ")}.` : "No other task was built on it.",
      criteria.length + tests.length > 0
        ? `Without it, these fail: ${[...criteria, ...tests].join(", ")}. No lane will bring it back unasked; \`teamwork loop\` has your choices.`
        : "No criterion or test that had passed fails without it.",
      notes,
    ),
});
