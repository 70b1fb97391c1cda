import { awaitsApproval } from "../../../team/landing/approval.ts";
import { reviewQueue } from "../../../team/review/claims.ts";
import { unmetDep } from "../../../team/tasks/deps.ts";
import type { OpenTasks } from "../../../team/tasks/open.ts";
import { isClosedStatus, openFindings, STATUSES, type Task } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { closings } from "./history.ts";
import { pageOf, type Query } from "./paging.ts";

const CARDS_A_COLUMN = 25;
const CARDS_A_PAGE = 96;

type FilteredFields = Pick<Task, "role" | "title" | "priority" | "owner" | "area">;

function filterOf({ q = "", role, priority }: Query): (id: string, task: FilteredFields) => boolean {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return (id, task) => {
    if ((role && task.role !== role) || (priority && task.priority !== priority)) return false;
    if (words.length === 0) return true;
    const text = `${id} ${task.title} ${task.owner ?? task.role} ${task.area ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

function card(open: OpenTasks, task: Task) {
  const { id, title, priority, owner, role, bug, reason, status } = task;
  return {
    id,
    title: oneLine(title, 200),
    priority,
    owner,
    role,
    bug,
    waitsFor: status === "todo" ? unmetDep(open, task) : undefined,
    findings: openFindings(task).length,
    reason: reason && oneLine(reason, 120),
    setback: task.setback && oneLine(task.setback, 120),
  };
}

/** Open tasks by priority, and closed ones latest first. With a status given, that column alone, in pages. */
export function board(live: LiveTeam, query: Query) {
  const { tasks } = live.session.state;
  const matches = filterOf(query);
  const open = tasks.all().filter((task) => matches(task.id, task));
  const asked = STATUSES.filter((status) => status === query.status);
  const [paging, size] = asked.length > 0 ? [query, CARDS_A_PAGE] : [{}, CARDS_A_COLUMN];
  const columns = (asked.length > 0 ? asked : STATUSES).map((status) => {
    if (isClosedStatus(status)) {
      const closed = closings(live).filter(({ event }) => event.status === status && matches(event.task, event));
      return {
        status,
        ...pageOf(closed.reverse(), paging, ({ event }) => card(tasks, { ...event, id: event.task }), size),
      };
    }
    const held = open.filter((task) => task.status === status);
    held.sort((a, b) => Number(a.priority > b.priority) - Number(a.priority < b.priority));
    return { status, ...pageOf(held, paging, (task) => card(tasks, task), size) };
  });
  return { columns };
}

/** What waits for a verdict, in the order that reviewers take it, then what is approved and has not landed. */
export function reviews({ session }: LiveTeam, query: Query) {
  const tasks = session.state.tasks.filter(({ status }) => status === "review");
  return pageOf([...reviewQueue(tasks), ...tasks.filter(({ approval }) => approval)], query, (task) => ({
    ...card(session.state.tasks, task),
    round: task.round,
    since: task.submission?.at,
    claimedBy: task.claim?.by,
    passes: task.passes ?? [],
    approved: task.approval !== undefined,
    needsYou: awaitsApproval(session, task),
  }));
}
