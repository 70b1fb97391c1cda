import { moreRows, summarize, type TaskSummary } from "../project/text/tasks.ts";
import { mermaidText } from "../system/mermaid.ts";
import { criticalPath } from "../team/tasks/graph.ts";
import { depId, depUntil, PRIORITIES, STATUSES } from "../team/tasks/task.ts";
import { count, lines, oneLine } from "../text.ts";
import { command } from "./core/command.ts";
import * as f from "./core/fields.ts";

const COLUMNS = STATUSES.filter((status) => status !== "done" && status !== "dropped");

const board = command({
  name: "board",
  summary: "Show open work by status, the most urgent first",
  effect: "reads",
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

function mermaidOf(tasks: readonly TaskSummary[]): string {
  const node = (id: string): string => id.replace("-", "");
  const shown = new Set(tasks.map(({ id }) => id));
  return lines(
    "flowchart LR",
    tasks.map(({ id, title, status }) => `  ${node(id)}["${id} ${mermaidText(title)} (${status})"]`),
    tasks.flatMap(({ id, deps }) =>
      deps
        .filter((dep) => shown.has(depId(dep)))
        .map(
          (dep) => `  ${node(depId(dep))} ${depUntil(dep) === "done" ? "-->" : `-. ${depUntil(dep)} .->`} ${node(id)}`,
        ),
    ),
  );
}

const graph = command({
  name: "graph",
  summary: "Show how open tasks depend on each other, with the critical path",
  effect: "reads",
  input: () => ({
    format: f.optional(f.choice(["text", "mermaid"], "how to draw it (default text)")),
    mermaid: f.flag("the same as --format mermaid"),
    limit: f.optional(f.whole("the most tasks to show; 0 shows all (default 200)")),
  }),
  run({ format, mermaid, limit = 200 }, { state }) {
    const open = state.tasks.places(() => true);
    const tasks = state.tasks.tasksAt(f.paged(open, limit)).map((task) => ({
      ...summarize(task),
      deps: task.deps.filter((dep) => state.tasks.get(depId(dep)) || task.lostDeps?.includes(depId(dep))),
    }));
    return {
      tasks,
      total: open.length,
      criticalPath: criticalPath(state.tasks),
      mermaid: mermaid || format === "mermaid" ? mermaidOf(tasks) : undefined,
    };
  },
  text: ({ tasks, total, criticalPath: path, mermaid }) => {
    const more = moreRows(tasks.length, total);
    if (mermaid) return lines(mermaid, more && `  %% ${more}`);
    return lines(
      total === 0 && "No open tasks.",
      tasks.map(
        ({ id, status, title, deps }) =>
          `${id} ${status}: ${oneLine(title, 60)}${deps.length > 0 ? ` <- ${oneLine(deps.join(", "), 200)}` : ""}`,
      ),
      more,
      path.length > 1 && `Critical path (${path.length}): ${oneLine(path.join(" -> "), 400)}`,
    );
  },
});

export const commands = [board, graph];
