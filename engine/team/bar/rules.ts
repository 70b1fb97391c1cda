import { badInput, type Failure, refusal } from "../../failure.ts";
import { oneLine, shellWord, some } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { hasRight } from "../roster/roles.ts";
import { findOpenTask } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import { requireRight, type Turn } from "../turn.ts";
import type { AcceptedChange, BarChange } from "./state.ts";

type Submitted = Pick<Task, "submission" | "accepted">;

const MOST_LISTED = 12;

/** The changes that lower the bar and that nobody has accepted; all of them, or those that are for one of the two. */
export function unaccepted({ submission, accepted = [] }: Submitted, by?: BarChange["needs"]): BarChange[] {
  return (submission?.bar?.changes ?? []).filter(
    ({ path, blob, needs }) =>
      needs &&
      needs === (by ?? needs) &&
      !accepted.some((each) => each.path === path && each.blob === blob && (needs !== "ceo" || each.by === "ceo")),
  );
}

/** One flag for each change or, where there are many, for each folder at the top. */
export function acceptFlags(changes: readonly BarChange[]): string {
  const names = changes.map(({ path }) => (changes.length > MOST_LISTED ? path.replace(/\/.*/s, "/") : path));
  const flag = (name: string): string =>
    /^[\w ./@+-]+$/.test(name) ? `"${name}: <why>"` : shellWord(`${name}: <why>`);
  return [...new Set(names)].map((name) => ` --accept-change ${flag(name)}`).join("");
}

export function ceoAcceptCommand(task: Task): string {
  return `teamwork review ${task.id} --by ceo${acceptFlags(unaccepted(task, "ceo"))}`;
}

export function loweringsText({ submission }: Submitted): string[] {
  return (submission?.bar?.lowerings ?? []).map(({ check, why, run }) => `${check}: ${why}${run ? ` (${run})` : ""}`);
}

function loweredBar(task: Task, hint: string, changes: readonly BarChange[]): Failure {
  const message = `${task.id} lowers the bar in ${oneLine(some(changes.map(({ path }) => path)), 300)}, which nobody has accepted.`;
  return refusal("bar-lowered", message, hint).with({ detail: loweringsText(task).join("\n") });
}

/** Each of `typed` is `<path or folder/>: <reason>`. */
export function decideAcceptChanges(turn: Turn, id: string, typed: readonly string[]): TeamEvent[] {
  if (typed.length === 0) return [];
  const task = findOpenTask(turn.state, id);
  const isCeo = hasRight(turn.by, "direct");
  if (!isCeo) requireRight(turn, "review", "accept a change to the tests");
  if (task.holders?.includes(turn.by) && !isCeo)
    throw refusal(
      "own-work",
      `${turn.by} has held ${id}, so it may not accept its changes.`,
      "Leave it to its reviewer.",
    );
  const lowering = task.submission?.bar?.changes.filter(({ needs }) => needs) ?? [];
  const accepted = typed.flatMap((text): AcceptedChange[] => {
    const fits = ({ path }: BarChange): boolean =>
      text.startsWith(`${path}:`) || path.startsWith(/^([^:]*\/):/.exec(text)?.[1] ?? "\0");
    const changes = lowering.filter(fits);
    const reason = text
      .slice(text.indexOf(":", text.startsWith(`${changes[0]?.path}:`) ? changes[0]?.path.length : 0) + 1)
      .trim();
    if (changes.length === 0 || /^(<why>)?$/.test(reason)) {
      const hint =
        lowering.length > 0 ? `Give a reason of your own for each:${acceptFlags(lowering)}` : "Leave it out.";
      const why = changes.length > 0 ? "has no reason" : `names no change of ${id} that needs accepting`;
      throw badInput(`--accept-change "${oneLine(text, 100)}" ${why}.`, hint);
    }
    return changes.map(({ path, blob }) => ({ path, blob, reason }));
  });
  return [{ type: "bar.accepted", task: id, accepted }];
}

/** A pass needs every lowering accepted: already, or by these events. */
export function requireBarAccepted({ state, by }: Turn, id: string, accepting: readonly TeamEvent[]): void {
  const found = findOpenTask(state, id);
  const now = accepting.flatMap((event) => (event.type === "bar.accepted" ? event.accepted : []));
  const task = { ...found, accepted: [...(found.accepted ?? []), ...now.map((each) => ({ ...each, by }))] };
  const fail = `teamwork review ${id} --by ${by} --result fail --findings "<what was weakened>"`;
  const [forCeo, forReviewer] = [unaccepted(task, "ceo"), unaccepted(task, "reviewer")];
  if (forCeo.length > 0)
    throw loweredBar(
      task,
      `That defines a criterion, so only the CEO can accept it. It waits until the CEO runs \`${ceoAcceptCommand(task)}\`. To fail it, run \`${fail}\`.`,
      forCeo,
    );
  if (forReviewer.length > 0)
    throw loweredBar(
      task,
      `If the task calls for each change, add to the pass:${acceptFlags(forReviewer)}. If not, run \`${fail}\`.`,
      forReviewer,
    );
}
