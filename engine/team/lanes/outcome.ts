import { count, oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { decideTell } from "../messages/inbox.ts";
import { redLineOn } from "../person/stops.ts";
import { awaitedAccess } from "../sandbox/access.ts";
import { withheld } from "../tasks/claims.ts";
import type { Turn } from "../turn.ts";
import type { LaneEnd, LaneEnding, LaneResult, LaneStart } from "./state.ts";
import { type LaneWork, MOST_ATTEMPTS, MOST_RETURNS, MOST_RUNS_UNSUBMITTED } from "./work.ts";

export function decideLaneStart(
  turn: Turn,
  chosen: LaneWork,
  on: Pick<LaneStart, "host" | "model" | "machine">,
): { start: LaneStart; events: TeamEvent[] } {
  const { instance, work, task, reasons } = chosen;
  const { brief, base } = turn.state.tasks.get(task ?? "") ?? chosen;
  const start = {
    laneRun: nextId(turn.state.ids, "L"),
    instance,
    work,
    task,
    brief,
    base,
    keys: reasons?.map(({ key }) => key),
    lastMessage: turn.state.messages.last || undefined,
    ...on,
  };
  return { start, events: [...chosen.events, { type: "lane.started", ...start }, { type: "lease.renewed", instance }] };
}

/** Whether the run on a task has passed it on, by what the ledger shows after record `since`. */
export function hasDelivered({ state }: Turn, { task, instance, work }: LaneStart, since: number): boolean {
  if (task === undefined) return false;
  const settles =
    work === "review" ? /^(review\.ruled|task\.(returned|blocked|closed))$/ : /^task\.(submitted|blocked|closed)$/;
  return state.past(task).some(({ seq, event }) => {
    const takenAway = event.type === "task.claimed" && event.lane !== instance;
    return seq > since && (settles.test(event.type) || takenAway);
  });
}

/** Someone else has dropped the run's task, so its folder is going and its work is of no use. */
export function isDroppedUnder({ state }: Turn, { task, instance }: LaneStart): boolean {
  if (task === undefined || state.tasks.get(task)) return false;
  return state
    .past(task)
    .some(({ by, event }) => event.type === "task.closed" && event.status === "dropped" && by !== instance);
}

/** What git and the ledger show of a run beyond its task's events. The agent's words and exit code play no part. */
interface Seen {
  /** The record that started it. */
  since: number;
  /** Its branch moved; or, with no task, it recorded something. */
  changed: boolean;
  /** The store was away for some of it, its share of the money ran out, or its conversation could not be resumed. */
  cutOff?: boolean;
}

const EXCUSED: LaneEnding[] = ["stopped", "lost", "rate-limited", "unavailable", "login-failed", "account-refused"];

function yieldOf(turn: Turn, run: Omit<LaneEnd, "yield">, { since, changed, cutOff }: Seen): LaneResult {
  if (hasDelivered(turn, run, since)) return "delivered";
  const task = run.task === undefined ? undefined : turn.state.tasks.get(run.task);
  const heldUp = redLineOn(turn.state, run.instance) || (task && withheld(turn.state, task));
  const subject = run.task ?? run.instance;
  const isHosts = run.ending === "failed-at-once" && !turn.state.lanes.attempts[subject]?.failsAlone;
  if (heldUp || cutOff || isHosts || awaitedAccess(turn.state, subject) || EXCUSED.includes(run.ending))
    return "excused";
  if (!changed) return "nothing";
  return run.task === undefined ? "delivered" : "advanced";
}

/** Records a run's end, and blocks a task that has had its attempts. Its work stays in its worktree. */
export function decideLaneEnd(turn: Turn, run: Omit<LaneEnd, "yield">, seen: Seen): TeamEvent[] {
  const { state } = turn;
  if (state.lanes.running[run.instance]?.laneRun !== run.laneRun) return [];
  const came = yieldOf(turn, run, seen);
  const ended: TeamEvent = { type: "lane.ended", ...run, yield: came };
  const task = run.task === undefined ? undefined : state.tasks.get(run.task);
  if (!task || came === "delivered" || came === "excused") return [ended];
  const { runs = 0, idle = 0 } = state.lanes.attempts[task.id] ?? {};
  const idling = came === "nothing" && idle + 1 >= MOST_ATTEMPTS;
  if (!idling && runs + 1 < MOST_RUNS_UNSUBMITTED) return [ended];

  const what = run.work === "review" ? "gave no verdict" : idling ? "got nowhere" : "did not get it submitted";
  const last = task.setback ?? run.message;
  const reason = [
    `${count(idling ? MOST_ATTEMPTS : runs + 1, "run")} by ${run.instance} ${what}; \`teamwork logs ${run.instance}\` shows them.`,
    last && `The last trouble: ${oneLine(last, 300)}`,
    "Decide whether to clarify it, split it, give it another model or drop it.",
  ]
    .filter(Boolean)
    .join(" ");
  return [ended, { type: "task.blocked", task: task.id, reason }];
}

/** Blocks each task that is submitted and returned again and again, and never lands. */
export function decideEndlessReturns({ state }: Turn): TeamEvent[] {
  return state.tasks
    .filter(({ returned }) => returned)
    .flatMap(({ id, round = 0, status, setback = "" }) => {
      if (status !== "doing" || round < MOST_RETURNS) return [];
      const history = state.past(id).map(({ event }) => event);
      const returns = history
        .slice(history.findLastIndex(({ type }) => type === "task.blocked") + 1)
        .filter((event) => event.type === "task.returned" && !["review", "selfcheck"].includes(event.cause));
      if (returns.length < MOST_RETURNS) return [];
      const reason = `It was submitted and came back ${returns.length} times. The last trouble: ${oneLine(setback, 300)} Decide whether to clarify it, split it or drop it.`;
      return { type: "task.blocked", task: id, reason };
    });
}

/** Tells both holders, once for each file, that their worktrees change it. */
export function decideCollision(turn: Turn, pair: readonly [string, string], paths: readonly string[]): TeamEvent[] {
  const told = turn.state.lanes.collisions
    .filter(({ tasks }) => pair.every((id) => tasks.includes(id)))
    .flatMap((each) => each.paths);
  const fresh = paths.filter((path) => !told.includes(path));
  const [first, second] = pair.map((id) => turn.state.tasks.get(id));
  if (fresh.length === 0 || !first || !second) return [];
  const text =
    `${first.id} (${first.owner}) and ${second.id} (${second.owner}) both change ${oneLine(fresh.join(", "), 400)}. ` +
    'Agree who changes what with `teamwork send <instance> "<text>"`; whoever lands second must sync and resolve any conflict.';
  return [
    { type: "lanes.collided", tasks: [...pair], paths: fresh },
    ...decideTell(turn, [first.owner, second.owner], text),
  ];
}
