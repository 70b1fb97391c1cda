import { commitWork } from "../delivery/branches/commit.ts";
import { badInput } from "../failure.ts";
import { detail } from "../project/text/tasks.ts";
import { count, lines, short } from "../text.ts";
import { command, f } from "./core/command.ts";
import { subjectFields } from "./parts/commit-fields.ts";

command({
  name: "commit",
  summary: "Commit in a task's worktree, in the project's style, from any folder",
  access: { effect: "changes", who: "anyone", from: "box" },
  args: ["paths"],
  ownTask: true,
  input: () => ({
    task: f.ownTask(),
    ...subjectFields(),
    paths: f.optional(f.list(f.text(""), "commit only these, whatever else is staged")),
    all: f.flag("commit every change in the worktree"),
    area: f.optional(f.label("the subject's scope (default: the task's area)")),
    why: f.optional(f.text("the commit's body")),
    role: f.optional(f.name("the role, as a trailer (default: the holder's)")),
    goal: f.optional(f.text("the goal, as a trailer")),
    status: f.optional(f.text("the status, as a trailer")),
    result: f.optional(f.text("the result, as a trailer")),
  }),
  async run({ paths, all, ...parts }, session) {
    if (Boolean(paths?.length) === Boolean(all))
      throw badInput("Say what to commit.", "Give either --paths <files> or --all.");
    return { ...(await commitWork(session, parts, paths ?? "all")), task: detail(session, parts.task) };
  },
  text: ({ commit: made, files, task }) =>
    lines(`Committed ${count(files.length, "file")} as ${short(made)} on ${task.branch}.`, `Next: ${task.next}`),
});
