import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type RunRow, runRows, viewerOf } from "../automation/workflows/rows.ts";
import { cannotAnswer } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { unlessMissing } from "../system/files/read.ts";
import { anyRun } from "../team/workflows/lookup.ts";
import { isNamedBy, type RunName } from "../team/workflows/run-names.ts";
import { decideWatch, namesAwaited, watchedBy } from "../team/workflows/watches.ts";
import { lines, oneLine, some } from "../text.ts";
import { command, f } from "./core/command.ts";
import { runTable } from "./parts/workflow-text.ts";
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

export function runNameOf({ caller }: Session, name: string): RunName {
  return { name, path: unlessMissing(() => realpathSync(resolve(caller.cwd, name.slice(0, 255)))) };
}

/** An id names one run. Any other name may stand for many: those under way first, then the latest. */
export function runsNamed(session: Session, named: RunName): RunRow[] {
  const rows = runRows(session, { all: true });
  const exact = rows.filter(({ runId }) => runId === named.name);
  return exact.length > 0 ? exact : rows.filter((row) => !row.root && isNamedBy(named, { ...row, path: row.folder }));
}

export const runField = () => f.title("a run's id, any part of its label, or the folder that it was started in");

interface Watched {
  viewer: string;
  watched: string[];
  /** The names whose runs are watched as they begin. */
  awaited: string[];
  /** Only in the list. */
  runs?: RunRow[];
}

function listOf(session: Session, viewer: string): Watched {
  const runs = runRows(session, { viewer, all: true }).filter(({ watched }) => watched);
  const awaited = namesAwaited(session.state, viewer).map(({ name }) => name);
  return { viewer, watched: watchedBy(session.state, viewer), awaited, runs };
}

const MOST_LISTED = 20;

function watchedText({ viewer, watched, awaited, runs }: Watched): string {
  const names = oneLine(some(awaited, MOST_LISTED), 500);
  const later = awaited.length > 0 && `Any run that begins with this id, label or folder will be watched: ${names}`;
  if (!runs) return lines(watched.length > 0 ? `Watching ${some(watched)}.` : "No run matches yet.", later);
  const more = runs.length > MOST_LISTED && `and ${runs.length - MOST_LISTED} more; --json has all`;
  return lines(runTable(runs.slice(0, MOST_LISTED)), more, later) || `${oneLine(viewer, 80)} watches nothing.`;
}

command({
  name: "watch",
  summary: "Add someone else's run to your list and status line, even before it begins; with none, list your watches",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["run"],
  input: () => ({ run: f.optional(runField()), for: viewerField() }),
  async run({ run: typed, for: given }, session): Promise<Watched> {
    const viewer = requireViewer(session, given);
    if (typed === undefined) return listOf(session, viewer);
    const named = runNameOf(session, typed);
    let outcome: Watched = { viewer, watched: [], awaited: [] };
    // Looked up in the commit, so that a run which begins meanwhile is either found or awaited.
    await session.commit(({ state }) => {
      const found = runsNamed(session, named);
      const isId = found[0]?.runId === typed || anyRun(state, typed) !== undefined;
      const open = found.filter(
        ({ runId, status }) => status === "running" || Object.hasOwn(state.workflows.open, runId),
      );
      const watched = isId ? [typed] : (open.length > 0 ? open : found.slice(0, 1)).map(({ runId }) => runId);
      outcome = { viewer, watched, awaited: isId ? [] : [typed] };
      return decideWatch(state, viewer, watched, isId ? undefined : named);
    });
    return outcome;
  },
  text: watchedText,
});
