import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { runRows, viewerOf } from "../automation/workflows/rows.ts";
import { cannotAnswer } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { unlessMissing } from "../system/files/read.ts";
import { openRun } from "../team/workflows/lookup.ts";
import { oneLine, some } from "../text.ts";
import { command, f } from "./core/command.ts";
import { viewerField } from "./runs.ts";

export function requireViewer({ caller }: Session, given: string | undefined): string {
  const viewer = given ?? viewerOf(caller.env);
  if (viewer !== undefined) return viewer;
  throw cannotAnswer(
    "no-viewer",
    "There is no conversation here to keep a list for.",
    "Add --for <viewer>, or set TEAMWORK_OWNER.",
  );
}

/** An id names one run. A label or a folder names all of its runs that are under way, or else the latest. */
export function runsNamed(session: Session, typed: string, among: (runId: string) => boolean): string[] {
  const rows = runRows(session, { all: true }).filter(({ runId }) => among(runId));
  if (rows.some(({ runId }) => runId === typed)) return [typed];
  const folder = unlessMissing(() => realpathSync(resolve(session.caller.cwd, typed.slice(0, 255))));
  const named = rows.filter(
    (row) => !row.root && (row.label === typed || (folder !== undefined && row.folder === folder)),
  );
  const open = named.filter(({ runId, status }) => status === "running" || openRun(session.state, runId));
  return (open.length > 0 ? open : named.slice(0, 1)).map(({ runId }) => runId);
}

export function watchedBy({ state }: Session, viewer: string): string[] {
  return state.workflows.watches.flatMap((each) => (each.viewer === viewer ? each.run : []));
}

export const watchFields = () => ({
  run: f.title("a run's id or label, or the folder that it was started in"),
  for: viewerField(),
});

command({
  name: "watch",
  summary: "Add someone else's run to your list and status line",
  access: { effect: "records", who: "anyone", from: "box" },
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
