import { type Failure, refusal } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import { hasRight, roleOf } from "../roster/roles.ts";
import type { Turn } from "../turn.ts";
import type { Status, Task } from "./task.ts";

/** Where a task may go from each status. Only a self-check reaches `review`, and only a landing `done`. */
const TRANSITIONS: Record<Status, readonly Status[]> = {
  todo: ["doing", "blocked", "dropped"],
  doing: ["selfcheck", "todo", "blocked", "dropped"],
  selfcheck: ["review", "doing", "todo", "blocked", "dropped"],
  review: ["done", "doing", "selfcheck", "blocked", "dropped"],
  blocked: ["todo", "doing", "dropped"],
  done: [],
  dropped: [],
};

export function requireTransition(task: Task, to: Status): void {
  if (task.status === to || TRANSITIONS[task.status].includes(to)) return;
  throw refusal(
    "bad-transition",
    `${task.id} is ${task.status}, and cannot go to ${to}; it can go to ${TRANSITIONS[task.status].join(", ")}.`,
    `Run \`teamwork task show ${task.id}\` for its next step.`,
  );
}

const MOVING_THE_BASE_MS = 60_000;

/** The base moves right after a landing is prepared, and nothing may take the task out of review in between. */
export function requireNotLanding({ state, now }: Turn, task: Task): void {
  const landing = state.landings[task.id];
  if (landing && now < Date.parse(landing.at) + MOVING_THE_BASE_MS) {
    throw refusal(
      "landing-now",
      `${task.id} is landing now.`,
      `Wait a minute. If that was cut short, the CEO runs \`teamwork pr merge --pr ${task.pr}\` to see it through.`,
    );
  }
}

export function notHolder(task: Task, lane: string): Failure | undefined {
  if (task.owner === lane) return undefined;
  if (task.owner === undefined) {
    const hint = `Claim it first: \`teamwork branch start --agent <instance> --task ${task.id}\`.`;
    return refusal("not-holder", `Nobody holds ${task.id}.`, hint);
  }
  // The CEO is also who acts when nobody is named, so this may be the holder, who left out --by.
  const first = lane === "ceo" ? `If you are ${task.owner}, add --by ${task.owner}. Otherwise leave it` : "Leave it";
  // Only an instance of the holder's role can take it over.
  const taker =
    roleOf(lane) === roleOf(task.owner) ? lane : hasRight(lane, "dispatch") && `<another ${roleOf(task.owner)}>`;
  const reclaim = taker ? `, or run \`teamwork task reclaim ${task.id} --as ${taker} --reason "<why>"\`` : "";
  return refusal("not-holder", `${task.owner} holds ${task.id}, not ${lane}.`, `${first} to ${task.owner}${reclaim}.`);
}

export function requireHolder(task: Task, lane: string): void {
  const objection = notHolder(task, lane);
  if (objection) throw objection;
}

/** Returns submitted work to its holder, for a cause other than a failed review. */
export function decideReturn(task: Task, cause: "moved" | "conflict" | "gate", detail: string): TeamEvent[] {
  requireTransition(task, "doing");
  return [{ type: "task.returned", task: task.id, cause, detail }];
}
