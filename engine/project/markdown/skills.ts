import { inline, markdownTable, page } from "./syntax.ts";
import { onEvents, type View } from "./view.ts";

export const skillsView: View = {
  path: "Skills.md",
  touchedBy: onEvents("skill.", "task.closed"),
  render: ({ state }) =>
    page(
      "Skills",
      markdownTable(
        ["Skill", "Role", "For", "Status", "Task", "Shared with"],
        state.skills.list.map(({ name, role, purpose, status, task, sharedWith }) => [
          inline(name),
          role,
          inline(purpose),
          status,
          task,
          sharedWith.join(", "),
        ]),
        "No skill yet; `teamwork skill candidates` finds work that repeats.",
      ),
    ),
};
