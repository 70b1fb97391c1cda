import { summarize } from "../project/text/tasks.ts";
import type { TaskOutline } from "../team/tasks/open.ts";
import { OPEN_STATUSES, PRIORITIES } from "../team/tasks/task.ts";
import { count, lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";

const BY_URGENCY = PRIORITIES.map((priority) => (task: TaskOutline) => task.priority === priority);

command({
  name: "board",
  summary: "Show open work by status, the most urgent first",
  access: { effect: "reads", who: "anyone", from: "box" },
  mcpTool: "plain",
  input: () => ({ limit: f.optional(f.whole("the most tasks to show for each status; 0 shows all (default 15)")) }),
  run({ limit = 15 }, { state }) {
    const { tasks } = state;
    const columns = OPEN_STATUSES.map((status) => {
      const { total, tasks: shown } = tasks.page((task) => task.status === status, limit, summarize, BY_URGENCY);
      return { status, total, tasks: shown };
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
