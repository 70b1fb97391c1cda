import { graphAndTrailOf } from "../automation/workflows/picture.ts";
import { runRows, viewerOf } from "../automation/workflows/rows.ts";
import { moreRows } from "../project/text/tasks.ts";
import { lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { runTable } from "./parts/workflow-text.ts";

export const viewerField = () =>
  f.optional(f.title("the viewer (default: TEAMWORK_OWNER, or the host's conversation)"));

command({
  name: "runs",
  summary: "List your workflow runs, those that you watch, and the lanes' runs",
  access: { effect: "reads", who: "anyone", from: "box" },
  presets: { project: "." },
  input: () => ({
    all: f.flag("add the runs that ended over ten minutes ago"),
    for: viewerField(),
    everyone: f.flag("list every viewer's runs, as --project does"),
    limit: f.limit(),
  }),
  run({ all, for: given, everyone, limit }, session) {
    const { caller, state } = session;
    const viewer = given ?? viewerOf(caller.env);
    const rows = runRows(session, { viewer, all, everyone: everyone || (!given && caller.project !== undefined) });
    const shown = f
      .paged(rows, limit)
      .map((row) => ({ ...row, ...(row.kind === "workflow" && graphAndTrailOf(state, row.runId)) }));
    return { viewer, runs: shown, total: rows.length };
  },
  text: ({ viewer, runs: rows, total }) =>
    lines(runTable(rows), moreRows(rows.length, total)) ||
    `No runs${viewer ? ` for ${oneLine(viewer, 80)}` : ""}; --all adds older ones${viewer ? ", and --everyone those of others" : ""}.`,
});
