import { hasLostDriver, isRunAlive } from "../../project/liveness.ts";
import type { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { seemsAlive } from "../../system/process/alive.ts";
import { hostSessions } from "../../system/process/under-host.ts";
import type { LaneEnd, LaneStart } from "../../team/lanes/state.ts";
import { endedRuns as endedLaneRuns } from "../../team/lanes/usage.ts";
import { type Ended, endedRun, endedRuns, openRun, waitsOf } from "../../team/workflows/lookup.ts";
import type { WorkflowEnding, WorkflowRun } from "../../team/workflows/state.ts";
import { heartbeatOf, otherMachine } from "./drivers.ts";

/** How long a run that has ended stays in the short list, so that its closing note is seen. */
const LINGER_MS = 10 * 60_000;

export type RunStatus = "running" | "waiting" | "lost" | WorkflowEnding;

export interface RunRow {
  runId: string;
  kind: "workflow" | "lane";
  /** The workflow, or the lane's kind of work. */
  name: string;
  /** The viewer that started it; for a lane, its instance. */
  owner?: string;
  label?: string;
  status: RunStatus;
  state: string;
  /** When it entered that state, and the whole seconds since. */
  since: string;
  seconds: number;
  note?: string;
  folder?: string;
  /** For a child: the run at the top of its family. */
  root?: string;
  /** The ids of the tasks and questions that it waits for. */
  waitingFor: string[];
  watched?: boolean;
}

interface RunFilter {
  /** Without one, every run is listed. */
  viewer?: string;
  /** Adds the runs that ended long ago. */
  all?: boolean;
  /** Adds other viewers' runs. */
  everyone?: boolean;
}

/** `TEAMWORK_OWNER`, else the host's conversation id. */
export function viewerOf(env: NodeJS.ProcessEnv): string | undefined {
  return env.TEAMWORK_OWNER || hostSessions(env)[0];
}

function timed(since: string): Pick<RunRow, "since" | "seconds"> {
  return { since, seconds: Math.max(0, Math.floor((Date.now() - Date.parse(since)) / 1000)) };
}

function statusOf(session: Session, run: WorkflowRun): RunStatus {
  const root = openRun(session.state, run.root);
  if (root?.driver === undefined) return "waiting";
  if (otherMachine(session, root)) return hasLostDriver(session.team, root) ? "lost" : "running";
  return seemsAlive(heartbeatOf(session.team.paths, root.driver)) ? "running" : "lost";
}

export function workflowRow(session: Session, run: WorkflowRun | Ended): RunRow {
  const { runId, workflow: name, key: owner, label, state, since, note, path } = run;
  const waits = "status" in run ? [] : waitsOf(session.state, run);
  return {
    ...{ runId, kind: "workflow", name, owner, label, state, note, folder: expandHome(path), ...timed(since) },
    status: "status" in run ? run.status : statusOf(session, run),
    root: run.root === runId ? undefined : run.root,
    waitingFor: waits.flatMap(({ task, question, child }) => task ?? question ?? child ?? []),
  };
}

const LANE_ENDINGS: Partial<Record<LaneEnd["ending"], RunStatus>> = {
  finished: "done",
  stopped: "cancelled",
  lost: "lost",
};

function laneRow({ state, team }: Session, run: (LaneStart | LaneEnd) & { at: string }): RunRow {
  const { laneRun: runId, instance: owner, work, task } = run;
  const folder = task === undefined ? undefined : state.worktrees[task];
  const row = { runId, kind: "lane" as const, name: work, owner, label: task, waitingFor: [], ...timed(run.at) };
  if ("ending" in run)
    return { ...row, status: LANE_ENDINGS[run.ending] ?? "failed", state: run.ending, note: run.message };
  const status = isRunAlive(team, run) ? "running" : "lost";
  return { ...row, status, state: work, folder: folder && expandHome(folder) };
}

/** The rows of `runs`: what is under way, then what has ended, latest first. Lanes work for the team, so all see them. */
export function runRows(session: Session, { viewer, all, everyone }: RunFilter): RunRow[] {
  const { state } = session;
  const { open, recent, watches } = state.workflows;
  const watched = new Set(watches.flatMap((watch) => (watch.viewer === viewer ? watch.run : [])));
  const ended = all ? endedRuns(state) : recent.flatMap((runId) => endedRun(state, runId) ?? []);
  const endedLanes = all ? endedLaneRuns(state) : Object.values(state.lanes.last);
  const past = [...ended.map((run) => workflowRow(session, run)), ...endedLanes.map((run) => laneRow(session, run))];
  return [
    ...Object.values(open).map((run) => workflowRow(session, run)),
    ...Object.values(state.lanes.running).map((run) => laneRow(session, run)),
    ...past.filter(({ seconds }) => all || seconds * 1000 < LINGER_MS).sort((a, b) => b.since.localeCompare(a.since)),
  ]
    .map((row) => (watched.has(row.root ?? row.runId) || watched.has(row.runId) ? { ...row, watched: true } : row))
    .filter((row) => everyone || viewer === undefined || row.kind === "lane" || row.owner === viewer || row.watched);
}
