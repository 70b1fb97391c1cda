import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { courseOf } from "../automation/workflows/picture.ts";
import { runRows, viewerOf } from "../automation/workflows/rows.ts";
import { cannotAnswer } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { unlessMissing } from "../system/files/read.ts";
import { openRun } from "../team/workflows/lookup.ts";
import { lines, oneLine, some } from "../text.ts";
import { command } from "./core/command.ts";
import * as f from "./core/fields.ts";
import { runTable } from "./parts/workflow-text.ts";

const viewerField = () => f.optional(f.title("the viewer (default: TEAMWORK_OWNER, or the host's conversation)"));

const runs = command({
  name: "runs",
  summary: "List your workflow runs, those that you watch, and the lanes' runs",
  effect: "reads",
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
      .map((row) => ({ ...row, ...(row.kind === "workflow" && courseOf(state, row.runId)) }));
    return { viewer, runs: shown, total: rows.length };
  },
  text: ({ viewer, runs: rows, total }) =>
    lines(runTable(rows), total > rows.length && `${total - rows.length} more; --limit 0 prints all.`) ||
    `No runs${viewer ? ` for ${oneLine(viewer, 80)}` : ""}; --all adds older ones${viewer ? ", and --everyone those of others" : ""}.`,
});

function requireViewer({ caller }: Session, given: string | undefined): string {
  const viewer = given ?? viewerOf(caller.env);
  if (viewer !== undefined) return viewer;
  throw cannotAnswer(
    "no-viewer",
    "There is no conversation here to keep a list for.",
    "Add --for <viewer>, or set TEAMWORK_OWNER.",
  );
}

/** An id names one run. A label or a folder names all of its runs that are under way, or else the latest. */
function runsNamed(session: Session, typed: string, among: (runId: string) => boolean): string[] {
  const rows = runRows(session, { all: true }).filter(({ runId }) => among(runId));
  if (rows.some(({ runId }) => runId === typed)) return [typed];
  const folder = unlessMissing(() => realpathSync(resolve(session.caller.cwd, typed.slice(0, 255))));
  const named = rows.filter(
    (row) => !row.root && (row.label === typed || (folder !== undefined && row.folder === folder)),
  );
  const open = named.filter(({ runId, status }) => status === "running" || openRun(session.state, runId));
  return (open.length > 0 ? open : named.slice(0, 1)).map(({ runId }) => runId);
}

function watchedBy({ state }: Session, viewer: string): string[] {
  return state.workflows.watches.flatMap((each) => (each.viewer === viewer ? each.run : []));
}

const watchFields = () => ({
  run: f.title("a run's id or label, or the folder that it was started in"),
  for: viewerField(),
});

const watch = command({
  name: "watch",
  summary: "Add someone else's run to your list and status line",
  effect: "writes",
  args: ["run"],
  input: watchFields,
  async run({ run: typed, for: given }, session) {
    const viewer = requireViewer(session, given);
    const watched = runsNamed(session, typed, () => true);
    if (watched.length === 0) {
      const message = `No run has the id, label or folder ${oneLine(typed, 80)}.`;
      throw cannotAnswer("unknown-run", message, "Run `teamwork runs --everyone --all`.");
    }
    await session.commit(() => {
      const added = watched.filter((id) => !watchedBy(session, viewer).includes(id));
      return added.length === 0 ? [] : [{ type: "run.watched", key: viewer, runs: added }];
    });
    return { viewer, watched };
  },
  text: ({ watched }) => `Watching ${some(watched)}.`,
});

const unwatch = command({
  name: "unwatch",
  summary: "Take a watched run off your list",
  effect: "writes",
  args: ["run"],
  input: watchFields,
  async run({ run: typed, for: given }, session) {
    const viewer = requireViewer(session, given);
    const watched = watchedBy(session, viewer);
    const unwatched = watched.includes(typed) ? [typed] : runsNamed(session, typed, (id) => watched.includes(id));
    if (unwatched.length === 0) {
      const message = `${oneLine(viewer, 80)} watches no run with the id, label or folder ${oneLine(typed, 80)}.`;
      throw cannotAnswer("not-watched", message, "Run `teamwork runs --all`.");
    }
    await session.commit(() => [{ type: "run.unwatched", key: viewer, runs: unwatched }]);
    return { viewer, unwatched };
  },
  text: ({ unwatched }) => `No longer watching ${some(unwatched)}.`,
});

export const commands = [runs, watch, unwatch];
