import { moreRows } from "../project/text/tasks.ts";
import { findRole } from "../team/roster/names.ts";
import { roleOf } from "../team/roster/roles.ts";
import { Subject } from "../team/subjects.ts";
import { closedTasks } from "../team/tasks/lookup.ts";
import { lines, oneLine, short } from "../text.ts";
import { command, f } from "./core/command.ts";

command({
  name: "archive",
  summary: "List closed tasks, the latest first: who did each, who passed it, and its commit",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["agent"],
  input: () => ({ agent: f.optional(f.name("only what this instance, or role, did or reviewed")), limit: f.limit() }),
  run({ agent, limit = 50 }, { state }) {
    const name = agent?.toLowerCase();
    if (name !== undefined && !state.roster.retired.includes(name)) findRole(state.roster, name);
    const involved = (lane = ""): boolean => lane === name || roleOf(lane) === name;
    const all = closedTasks(state, (name === undefined && limit) || undefined).filter(
      ({ event }) => name === undefined || involved(event.owner) || event.reviewedBy?.some(involved),
    );
    const tasks = f
      .paged(all.toReversed(), limit)
      .map(({ at, event: { type: _, task: id, stranded: _s, ...rest } }) => ({ id, ...rest, closedAt: at }));
    return { tasks, total: name === undefined ? state.countPast(Subject.closed) : all.length };
  },
  text: ({ tasks, total }) =>
    lines(
      tasks.map(({ id, how, mergeCommit, owner, reviewedBy = [], title, reason }) => {
        const passed = reviewedBy.length > 0 && `passed by ${reviewedBy.join(" and ")}`;
        const who = [owner && `by ${owner}`, passed, reason && oneLine(reason, 80)].filter(Boolean).join(", ");
        return `${id} ${how}${mergeCommit ? ` ${short(mergeCommit)}` : ""}: ${oneLine(title, 80)}${who && ` (${who})`}`;
      }),
      moreRows(tasks.length, total),
    ) || "No closed tasks.",
});
