import { moreRows, summarize, type TaskSummary } from "../project/text/tasks.ts";
import { criticalPath } from "../team/tasks/graph.ts";
import { depId, depUntil, type Task } from "../team/tasks/task.ts";
import { lines, mermaidText, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";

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

command({
  name: "graph",
  summary: "Show how open tasks depend on each other, with the critical path",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({
    format: f.optional(f.choice(["text", "mermaid"], "how to draw it (default text)")),
    mermaid: f.flag("the same as --format mermaid"),
    limit: f.optional(f.whole("the most tasks to show; 0 shows all (default 200)")),
  }),
  run({ format, mermaid, limit = 200 }, { state }) {
    const show = (task: Task) => ({
      ...summarize(task),
      deps: task.deps.filter((dep) => state.tasks.get(depId(dep)) || task.lostDeps?.includes(depId(dep))),
    });
    const { tasks, total } = state.tasks.page(() => true, limit, show);
    return {
      tasks,
      total,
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
