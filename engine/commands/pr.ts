import { roundAbout } from "../delivery/checks/text.ts";
import { badInput, nothingToDo, refusal } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { isLane } from "../project/supervision.ts";
import { assignmentLines, detail, moreRows } from "../project/text/tasks.ts";
import { requireAccess } from "../team/access.ts";
import { decideWaiveLanding } from "../team/landing/rules.ts";
import { closedTasks, findTask, taskOfPr } from "../team/tasks/lookup.ts";
import type { Task } from "../team/tasks/task.ts";
import { indent, lines, oneLine, short, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { deliver, deliveredText } from "./parts/landing.ts";

type PullTask = Pick<Task, "id" | "pr" | "title" | "status" | "owner" | "branch" | "approval" | "mergeCommit">;

function recordOf(task: PullTask) {
  const open = task.approval ? "approved" : task.status === "review" ? "open" : "rework";
  const status =
    task.status === "dropped" ? "closed" : task.status === "done" ? (task.approval ? "merged" : "closed") : open;
  return {
    id: task.pr ?? "",
    task: task.id,
    title: task.title,
    status,
    author: task.owner,
    branch: task.branch,
    mergeCommit: task.mergeCommit,
  };
}

/** It pushes, and runs whatever is stale, so it is for the person at a terminal or through the library. */
async function openForBrief(session: Session, given: number | undefined) {
  const { env, place = "terminal", runsNothing } = session.caller;
  requireAccess("pr open", { who: "person", from: runsNothing ? "library" : "mcp" }, { isLane: isLane(env), place });
  const number = given ?? session.state.briefs.list.findLast(({ closed }) => !closed)?.number;
  if (number === undefined)
    throw nothingToDo("no-brief", "There is no open brief to open a pull request for.", "Run `teamwork brief list`.");
  const [{ openPullOf }, { pullDescription }] = await Promise.all([
    import("../delivery/remote/open-pull.ts"),
    import("../records/report/report.ts"),
  ]);
  return openPullOf(session, number, pullDescription);
}

command({
  name: "pr open",
  summary: "Push a finished brief and open its pull request; with a task, print that task's pull-request record",
  access: { effect: "changes", who: "anyone", from: "box" },
  args: ["task"],
  doer: "agent",
  input: () => ({
    task: f.optional(f.task("a task, in place of a brief")),
    brief: f.brief("the brief (default: the latest)"),
    agent: f.optional(f.name("its author")),
    push: f.limited(
      { who: "person" },
      f.flag("with a task: push the submitted commit, and open the pull request on the host"),
    ),
  }),
  async run({ task: id, brief, push }, session) {
    if (id === undefined) return { pull: await openForBrief(session, brief) };
    if (brief !== undefined) throw badInput("A task and --brief exclude each other.", "Give one of the two.");
    const task = findTask(session.state, id);
    const shown = detail(session, id);
    if (!task.pr)
      throw refusal(
        "not-submitted",
        `${id} has no pull request: a self-check opens it.`,
        `Run \`${shown.next ?? `teamwork trace ${id}`}\`.`,
      );
    const { commit, note } = task.submission ?? {};
    return {
      pr: { ...recordOf(task), base: session.base.name, commit, note },
      task: shown,
      hosted: push ? await (await import("../delivery/remote/pulls.ts")).openOnForge(session, id) : undefined,
    };
  },
  text: ({ pull, pr, task, hosted }) =>
    pull
      ? `The pull request of ${pull.head} into ${pull.base} is on ${pull.host}: ${oneLine(pull.url)}\n\`teamwork up\`, or the next \`teamwork run\`, follows it.`
      : lines(
          `${pr.id} ${pr.status}: ${oneLine(pr.title)}`,
          `${pr.task} by ${pr.author}${pr.commit ? `, ${pr.branch} at ${short(pr.commit)} into ${pr.base}` : ""}`,
          hosted && `On ${hosted.host}: ${oneLine(hosted.url)}`,
          assignmentLines(task),
          pr.note && `Note: ${indent(pr.note).trimStart()}`,
          task.next && `Next: ${task.next}`,
        ),
});

command({
  name: "pr list",
  summary: "List the open pull-request records",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ all: f.flag("add merged and closed ones"), limit: f.limit() }),
  run({ all, limit }, { state }) {
    const closed = all ? closedTasks(state).map(({ event }) => ({ ...event, id: event.task })) : [];
    const prs = [...state.tasks.filter((task) => task.pr), ...closed.filter((task) => task.pr)];
    return { prs: f.paged(prs, limit).map(recordOf), total: prs.length };
  },
  text: ({ prs, total }) =>
    lines(
      table(prs.map(({ id, status, task, author = "", title }) => [id, status, task, author, oneLine(title, 80)])),
      moreRows(prs.length, total),
    ) || "No pull requests.",
});

command({
  name: "pr merge",
  summary: "Land an approved pull request (a reviewer or the CEO)",
  access: { effect: "runs", who: "supervisor", from: "mcp" },
  args: ["pr"],
  input: () => ({
    pr: f.optional(f.id("P", "the pull request")),
    task: f.optional(f.task("its task, in place of --pr")),
    fresh: f.flag("run a gate even where it has passed on this tree"),
  }),
  about: ({ pr, task }, session) => roundAbout({ task: pr ? taskOfPr(session.state, pr) : task }, session),
  run({ pr, task: named, fresh }, session) {
    const task = pr === undefined ? named : taskOfPr(session.state, pr);
    if (task === undefined) throw badInput("No pull request was named.", "Add --pr <id>; `teamwork pr list` has them.");
    return deliver(session, task, async () => (await import("../delivery/landing/land.ts")).land(session, task, fresh));
  },
  text: deliveredText,
});

command({
  name: "pr waive",
  summary: "Accept that a landing was taken out of the base on purpose (CEO only)",
  access: { effect: "changes", who: "person", from: "mcp" },
  args: ["task"],
  input: () => ({ task: f.task(), reason: f.text("why") }),
  async run({ task, reason }, session) {
    await session.commit((turn) => decideWaiveLanding(turn, task, reason));
    return { waived: task };
  },
  text: ({ waived }) => `The base need no longer hold ${waived}.`,
});
