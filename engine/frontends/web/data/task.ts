import { join } from "node:path";
import { headline } from "../../../agents/supervisor/narration.ts";
import { cannotAnswer } from "../../../failure.ts";
import { readText } from "../../../system/files/read.ts";
import type { RecordedEvent } from "../../../team/events.ts";
import { totalOf } from "../../../team/lanes/usage.ts";
import { stepOf } from "../../../team/loop/blockers.ts";
import { findTask, replayTask } from "../../../team/tasks/lookup.ts";
import { depId } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { PAGE_ROWS, type Query } from "./paging.ts";

const MOST_ENTRIES = 100;

/** A supervisor claims on its lanes' behalf, so the record's author does not say who holds it. */
function claimText(event: RecordedEvent["event"]): string | undefined {
  if (event.type === "review.claimed") return `${event.reviewer} claims the review`;
  return event.type === "task.claimed" ? `${event.lane} claims it` : undefined;
}

/** A line of a task's history. Check runs and lane runs that went well are left out. */
function historyEntry({ event, by, at }: RecordedEvent) {
  const plain = /^(run|lane)\./.test(event.type) ? undefined : `${event.type.replace(".", " ")}, by ${by}`;
  const text = headline(event, by) ?? claimText(event) ?? plain;
  return text === undefined ? [] : { at, text: oneLine(text, 200) };
}

/** All that a task's page shows, except its diff and its runs' output, which are fetched when opened. */
export function task(live: LiveTeam, { id = "" }: Query) {
  const { state } = live.session;
  const found = findTask(state, id);
  const past = state.past(id);
  const link = (dep: string) => {
    const { title = "", status = "dropped" } = replayTask(state, depId(dep)) ?? {};
    return { id: depId(dep), title: oneLine(title, 120), status };
  };
  const dependents = state.tasks.all().filter(({ deps }) => deps.some((dep) => depId(dep) === id));
  const rounds = past.flatMap(({ event, at, by, seq }) =>
    event.type === "task.submitted" ? { seq, at, by, note: event.note, commit: event.commit } : [],
  );
  const outcomes = (from: number, to = Infinity) => past.filter(({ seq }) => seq >= from && seq < to);
  const runs = past.flatMap(({ event, at }) =>
    event.type === "run.recorded" ? { ...event, tail: undefined, at } : [],
  );
  return {
    task: found,
    next: state.tasks.get(id) && stepOf(state, found).command,
    closing: past.flatMap(({ event, at }) => (event.type === "task.closed" ? { ...event, at } : [])).at(-1),
    deps: found.deps.slice(0, PAGE_ROWS).map(link),
    dependents: dependents.slice(0, PAGE_ROWS).map((each) => link(each.id)),
    rounds: rounds.map((round, at) => {
      const during = outcomes(round.seq, rounds[at + 1]?.seq).map(({ event }) => event);
      return {
        ...round,
        verdicts: during.filter((event) => event.type === "review.ruled"),
        setbacks: during
          .filter((event) => event.type === "task.returned")
          .filter(({ cause }) => cause !== "review" && cause !== "selfcheck"),
      };
    }),
    runs: runs.slice(-MOST_ENTRIES),
    runCount: runs.length,
    total: totalOf(past.flatMap(({ event }) => (event.type === "lane.ended" ? event : []))),
    history: past.flatMap(historyEntry).slice(-MOST_ENTRIES),
  };
}

/** A run's log was masked and bounded when it was written. It is a cache; the ledger keeps the end of a failure. */
export function output({ session: { state, team } }: LiveTeam, { id = "" }: Query) {
  const [run] = state.past(id).flatMap(({ event }) => (event.type === "run.recorded" && event.run === id ? event : []));
  if (!run) throw cannotAnswer("unknown-run", `There is no run ${oneLine(id, 40)}.`, "Run `teamwork ledger show`.");
  return { text: readText(join(team.paths.logs, `${run.run}.log`)) ?? run.tail ?? null };
}
