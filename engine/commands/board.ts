import { summarize } from "../project/text/tasks.ts";
import { PRIORITIES, STATUSES } from "../team/tasks/task.ts";
import { count, lines, oneLine } from "../text.ts";
import { command } from "./core/command.ts";
import * as f from "./core/fields.ts";

const COLUMNS = STATUSES.filter((status) => status !== "done" && status !== "dropped");

command({
  name: "board",
  summary: "Show open work by status, the most urgent first",
  access: { effect: "reads", who: "anyone", from: "box" },
  mcpTool: "plain",
  input: () => ({ limit: f.optional(f.whole("the most tasks to show for each status; 0 shows all (default 15)")) }),
  run({ limit = 15 }, { state }) {
    const { tasks } = state;
    const columns = COLUMNS.map((status) => {
      const places = tasks.places((task) => task.status === status);
      const urgent = PRIORITIES.map((priority) => places.filter((at) => tasks.outlineAt(at).priority === priority));
      const shown = f.paged(
        urgent.flatMap((group) => f.paged(group, limit)),
        limit,
      );
      return { status, total: places.length, tasks: tasks.tasksAt(shown).map(summarize) };
    });
    return { team: state.origin.name, open: tasks.size, landed: state.landed.count, columns };
  },
  text: ({ team, open, landed, columns }) =>
    lines(
      `${team}: ${count(open, "open task")}, ${landed} landed.`,
      columns
        .filter(({ total }) => total > 0)
        .flatMap(({ status, total, tasks }) => [
          `${status} (${total})`,
          ...tasks.map(
            ({ id, priority, owner, role, title }) => `  ${id} ${priority} ${owner ?? role}: ${oneLine(title, 80)}`,
          ),
          ...(total > tasks.length ? [`  and ${total - tasks.length} more`] : []),
        ]),
    ),
});
