import { reportOf } from "../../../automation/workflows/report.ts";
import { workflowRow } from "../../../automation/workflows/rows.ts";
import type { Session } from "../../../project/session.ts";
import type { TeamState } from "../../../team/state.ts";
import { replayTask } from "../../../team/tasks/lookup.ts";
import { guardText } from "../../../team/workflows/graph.ts";
import { type Ended, endedRuns, findRun, graphNamed, graphsOf } from "../../../team/workflows/lookup.ts";
import type { WorkflowRun } from "../../../team/workflows/state.ts";
import { type TrailAction, trailOf } from "../../../team/workflows/trail.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { layOut } from "./layout.ts";
import { PAGE_ROWS, pageOf, type Query } from "./paging.ts";
import { runRows } from "./proofs.ts";
import { waitingOf } from "./waiting.ts";

const MOST_STATES = 80;
const MOST_LINKS = 200;

/** How often each state was entered and each step taken, as of one move. */
interface VisitCounts {
  runId: string;
  move: number;
  state?: string;
  visits: Map<string, number>;
  steps: Map<string, number>;
}

const tallies = new WeakMap<TeamState, VisitCounts>();
const stepKey = (from: string | undefined, to: string): string => JSON.stringify([from, to]);

/** The run that was shown last is only caught up, so that following a long loop does not read its whole trail again. */
function tallyOf(state: TeamState, run: WorkflowRun | Ended): VisitCounts {
  const known = tallies.get(state);
  const tally: VisitCounts =
    known?.runId === run.runId ? known : { runId: run.runId, move: 0, visits: new Map(), steps: new Map() };
  for (const entry of run.move > tally.move ? trailOf(state, run, run.move - tally.move) : []) {
    const step = stepKey(tally.state, entry.state);
    tally.steps.set(step, (tally.steps.get(step) ?? 0) + 1);
    tally.visits.set(entry.state, entry.iteration);
    Object.assign(tally, { move: entry.move, state: entry.state });
  }
  tallies.set(state, tally);
  return tally;
}

function row(session: Session, run: WorkflowRun | Ended) {
  const { runId, workflow, label, state, move, since, startedAt, by } = run;
  const { status, note: whole, waitingFor } = workflowRow(session, run);
  const note = whole && oneLine(whole, 300);
  return { runId, workflow, label, state, move, since, startedAt, by, status, note, waitingFor };
}

/** An action that runs the gates names their runs in its text. */
function runsOf({ kind, run, text = "" }: TrailAction): string[] {
  return kind === "gates" ? (text.match(/(?<=\()R-\d+(?=\))/g) ?? []) : [run ?? []].flat();
}

export function workflows({ session }: LiveTeam, query: Query) {
  const runs = [...Object.values(session.state.workflows.open).reverse(), ...endedRuns(session.state).reverse()];
  return pageOf(runs, query, (run) => row(session, run));
}

export async function workflow(live: LiveTeam, { id = "" }: Query) {
  const { session } = live;
  const { state } = session;
  const run = findRun(state, id);
  const { nodes: all } = graphNamed(graphsOf(state, run.root), run.workflow);
  const { visits, steps } = tallyOf(state, run);
  const start = Math.max(0, all.findIndex((node) => node.id === run.state) - MOST_STATES + 1);
  const nodes = all.slice(start, start + MOST_STATES);
  const shown = new Set(nodes.map((node) => node.id));
  // The trail names states, not edges, so edges between the same two are drawn as one.
  const links = nodes
    .flatMap(({ id: from, edges }) =>
      [...new Set(edges.map(({ to }) => to))]
        .filter((to) => shown.has(to))
        .map((to) => {
          const guards = edges.filter((edge) => edge.to === to && edge.guard.kind !== "always");
          const taken = steps.get(stepKey(from, to)) ?? 0;
          const when = oneLine(guards.map(({ guard }) => guardText(guard)).join(" or "), 28);
          return { from, to, label: `${when}${taken > 0 ? ` ×${taken}` : ""}`.trim(), strong: taken > 0 };
        }),
    )
    .slice(0, MOST_LINKS);
  const { waitingFor, ...rest } = row(session, run);
  return {
    ...rest,
    next: reportOf(session, run.runId).next,
    questions: live.cached(waitingOf).questions.filter((question) => waitingFor.includes(question.id)),
    tasks: waitingFor
      .flatMap((each) => replayTask(state, each) ?? [])
      .map(({ id, title, status }) => ({ id, title: oneLine(title, 200), status })),
    nodes: nodes.map((node) => ({ id: node.id, visits: visits.get(node.id) ?? 0 })),
    links,
    layout: await layOut([...shown], links, { width: 144, height: 36, direction: "TB" }),
    states: all.length,
    trail: trailOf(state, run, PAGE_ROWS)
      .reverse()
      .map(({ actions, ...visit }) => ({
        ...visit,
        actions: actions.map(({ tail: _, ...action }) => ({ ...action, runs: runRows(state, runsOf(action)) })),
      })),
  };
}
