import { headline } from "../../../agents/supervisor/narration.ts";
import { fields } from "../../../commands/parts/event-text.ts";
import { briefOfTask } from "../../../team/briefs/state.ts";
import type { RecordedEvent, TeamEvent } from "../../../team/events.ts";
import { totalOf } from "../../../team/lanes/usage.ts";
import { stepOf } from "../../../team/loop/blockers.ts";
import { findTask, replayTask } from "../../../team/tasks/lookup.ts";
import { dependsOn, depId, type Finding } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { PAGE_ROWS, type Query } from "./paging.ts";
import { runIdsOf, runRows } from "./proofs.ts";
import { waitingOf } from "./waiting.ts";

const MOST_ENTRIES = 100;

/** What an event did, where a supervisor's running account leaves it out. */
function wordsFor(event: TeamEvent, by: string): string | undefined {
  switch (event.type) {
    // A supervisor claims on its lanes' behalf, so the record's author does not say who holds it.
    case "review.claimed":
      return `${event.reviewer} claims the review`;
    case "task.claimed":
      return `${event.lane} claims it`;
    case "task.assigned":
      return `${by} assigns it to ${event.lane}`;
    case "task.released":
      return `${by} puts it back in its queue${event.reason ? `: ${event.reason}` : ""}`;
    case "task.changed": {
      const changes = Object.entries(event.changes).map(([name, value]) =>
        String(value) === "" ? `clears its ${name}` : `sets its ${name} to ${[value].flat().join(", ")}`,
      );
      return `${by} ${changes.join(", and ")}`;
    }
    case "task.branched":
      return `It gets the branch ${event.branch}`;
    case "task.checking":
      return `${by} starts a self-check`;
    case "task.approved":
      return "It has passed review";
    case "landing.prepared":
      return "It has passed the gates, merged with its base";
    case "task.returned":
      return event.detail;
    case "decision.added":
      return `${by} decides: ${event.text}`;
    default: {
      const { task: _, ...rest } = event as { task?: string };
      return /^(run|lane)\./.test(event.type)
        ? undefined
        : `${event.type.replace(".", " ")}, by ${by}: ${fields(rest)}`;
    }
  }
}

/** A line of a task's history. Check runs and lane runs that went well are left out. */
function historyEntry({ event, by, at }: RecordedEvent) {
  const text = headline(event, by) ?? wordsFor(event, by);
  return text === undefined ? [] : { at, text: oneLine(text, 300) };
}

/** Each submission with what was said of it. Round 0 holds what came before the first. */
function roundsOf(past: readonly RecordedEvent[]) {
  const empty = () => ({ reviews: [] as Review[], setbacks: [] as { cause: string; detail: string }[] });
  const rounds: (ReturnType<typeof empty> & {
    submitted?: { at: string; by: string; note: string; commit?: string };
  })[] = [empty()];
  for (const { event, at, by } of past) {
    const round = rounds.at(-1);
    if (event.type === "task.submitted")
      rounds.push({ ...empty(), submitted: { at, by, note: event.note, commit: event.commit } });
    if (event.type === "review.ruled")
      round?.reviews.push({ by: event.reviewer, result: event.result, findings: event.findings, note: event.note });
    if (event.type === "review.commented") round?.reviews.push({ by, result: "changes", findings: event.findings });
    if (event.type === "landing.allowed") round?.reviews.push({ by, result: "approved", findings: [] });
    if (event.type === "task.returned" && event.cause !== "review")
      round?.setbacks.push({ cause: event.cause, detail: event.detail });
  }
  return rounds.map((round) => ({ ...round, setbacks: round.setbacks.slice(-10) }));
}

interface Review {
  by: string;
  result: string;
  findings: Finding[];
  note?: string;
}

/** All that a task's page shows, except its diff and its runs' output, which are fetched when opened. */
export function task(live: LiveTeam, { id = "" }: Query) {
  const { state } = live.session;
  const found = findTask(state, id);
  const open = state.tasks.get(id);
  const past = state.past(id);
  const link = (dep: string) => {
    const { title = "", status = "dropped" } = replayTask(state, depId(dep)) ?? {};
    return { id: depId(dep), title: oneLine(title, 120), status };
  };
  const dependents = state.tasks.all().filter((each) => dependsOn(each, id));
  const runs = runIdsOf(state, id);
  const closing = past.findLast(({ event }) => event.type === "task.closed");
  const ended = past.flatMap(({ event }) => (event.type === "lane.ended" ? event : []));
  return {
    task: found,
    brief: briefOfTask(state.briefs, found, closing?.seq)?.number,
    next: open && stepOf(live.session, { ...found, lostDeps: open.lostDeps }).command,
    questions: live.cached(waitingOf).questions.filter(({ task }) => task === id),
    closing: closing?.event.type === "task.closed" ? { ...closing.event, at: closing.at } : undefined,
    isReverted: state.landed.reverted.includes(id),
    deps: found.deps.slice(0, PAGE_ROWS).map(link),
    dependents: dependents.slice(0, PAGE_ROWS).map((each) => link(each.id)),
    dependentCount: dependents.length,
    rounds: roundsOf(past),
    runs: runRows(state, runs.slice(-MOST_ENTRIES)),
    runCount: runs.length,
    laneRuns: past
      .flatMap(({ event }) => (event.type === "lane.started" ? event : []))
      .slice(-MOST_ENTRIES)
      .map(({ laneRun, instance, work }) => ({
        laneRun,
        instance,
        work,
        ending: ended.find((each) => each.laneRun === laneRun)?.ending,
      })),
    total: totalOf(ended),
    history: past.flatMap(historyEntry).slice(-MOST_ENTRIES),
  };
}
