import type { TeamEvent } from "../events.ts";
import { decideSend } from "../messages/inbox.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import type { FalseStart, LaneEnd } from "./state.ts";

/**
 * A host that fails before its model has answered says nothing of the work, so that uses no attempt. Such work is
 * tried twice and set aside. If the host then runs other work, the fault was that work's own, and counts from there on.
 */

/** For a lane command, which cannot say whether a model answered. */
const AT_ONCE_MS = 10_000;
const MOST_TRIES = 2;
const MOST_SUBJECTS = 3;

export function failedAtOnce({ ending, ms }: Pick<LaneEnd, "ending" | "ms">, answered: boolean | undefined): boolean {
  return ending === "failed" && !(answered ?? ms >= AT_ONCE_MS);
}

/** `subject` is a task, or an instance for its runs with no task. */
export function isSetAside({ lanes }: TeamState, subject: string): boolean {
  return lanes.falseStarts.filter((each) => each.subject === subject).length >= MOST_TRIES;
}

/**
 * Tells the CEO as the first task is set aside on a host that has worked before. There may be no other work left, and
 * the CEO's run on this message then shows whether the host still works.
 */
export function decideSetAside(
  turn: Turn,
  { task, host, machine, ending, message = "", yield: came }: LaneEnd,
): TeamEvent[] {
  const { state } = turn;
  const { falseStarts, last } = state.lanes;
  if (task === undefined || ending !== "failed-at-once" || came !== "excused") return [];
  const isLastTry = falseStarts.filter(({ subject }) => subject === task).length === MOST_TRIES - 1;
  const hasWorked = Object.values(last).some(
    (run) => run.host === host && run.machine === machine && run.ending === "finished",
  );
  if (!isLastTry || !hasWorked || falseStarts.some(({ subject }) => isSetAside(state, subject))) return [];
  return decideSend(
    turn,
    ["ceo"],
    `Runs on ${task} fail at once. It is tried again, and blocked if that goes on. ${message}`.trim(),
  );
}

/** The failure that shows a host on this machine to be broken: it has failed on several things, or on all that is left. */
function brokenHost({ lanes }: TeamState, machine: string | undefined, nothingElse: boolean): FalseStart | undefined {
  const own = lanes.falseStarts.filter((each) => each.machine === machine);
  return nothingElse || new Set(own.map(({ subject }) => subject)).size >= MOST_SUBJECTS ? own.at(-1) : undefined;
}

/** Why a supervisor must end on account of a host, as only the person can mend it. */
export function hostTrouble(
  state: TeamState,
  ended: readonly LaneEnd[],
  machine: string | undefined,
  nothingElse = false,
): string | undefined {
  const refused = ended.find(({ ending }) => ending === "login-failed" || ending === "account-refused");
  const { host, message: said = "It gave no reason" } = refused ?? brokenHost(state, machine, nothingElse) ?? {};
  if (host === undefined) return undefined;
  const message = /[.!?]$/.test(said) ? said : `${said}.`;
  if (!refused)
    return `The host ${host} fails at once, whatever it is given: ${message} Mend that, then run this again.`;
  return refused.ending === "login-failed"
    ? `${host} could not log in: ${message} Log in to it, then run this again.`
    : `The provider of ${host} refuses the account: ${message} See to its credit or its limit, then run this again.`;
}
