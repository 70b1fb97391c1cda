import { sha256 } from "../../digest.ts";
import { count, indent, lines, oneLine, short } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { putQuestion } from "../person/questions.ts";
import { type CiReading, ciTask } from "../remote/rules.ts";
import type { Pull } from "../remote/state.ts";
import type { TeamState } from "../state.ts";
import { decideAdd, type TaskDraft } from "../tasks/add.ts";
import { findTask, taskAbout, taskWithKey } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { followedPull, type OwedReply } from "./state.ts";
import { visibleText } from "./trust.ts";

/** What is said on a pull request becomes work, a round at a time, and each thread gets one reply. */

export const MOST_ROUNDS = 5;
const MOST_REMARKS_A_ROUND = 30;
const MOST_REMARK_CHARS = 4000;
const FEEDBACK = "pull-feedback";

export interface Account {
  name: string;
  id?: number;
}

export interface Remark {
  id: string;
  /** The same for all the remarks of one thread. */
  thread: string;
  /** A comment on a line, a request for changes, or anything else that was said. */
  kind: "line" | "request" | "comment";
  author: Account;
  text: string;
  url: string;
  path?: string;
  line?: number;
  /** Its thread is resolved, or its request dismissed or followed by an approval. */
  isSettled?: boolean;
}

const MARK = /^<!-- teamwork:\w+ -->\r?$/m;

/** Nobody else can tell it in advance, so a forged one cannot keep back a reply. */
export function markOf(state: TeamState, ...about: string[]): string {
  const secret = state.past(about[0] ?? "")[0]?.hash ?? state.origin.ledgerId;
  return `<!-- teamwork:${sha256(JSON.stringify([secret, about])).slice(0, 16)} -->`;
}

export function sourceOf(pull: number, remark = ""): string {
  return `pull ${pull} ${remark}`;
}

function isStanding({ text, isSettled }: Remark): boolean {
  return !isSettled && !MARK.test(text) && visibleText(text) !== "";
}

/** Plain talk asks only if it addresses the team. */
function asks({ kind, text }: Remark): boolean {
  return kind !== "comment" || /^\s*[@/]teamwork\b/im.test(text);
}

/** Those that ask for something and are not work yet. */
export function freshRemarks(state: TeamState, pull: number, remarks: readonly Remark[]): Remark[] {
  const { taken } = followedPull(state.tracker, pull);
  return remarks.filter((remark) => !taken.includes(remark.id) && isStanding(remark) && asks(remark));
}

/** Whoever wrote one of these may think that the team has heard it. */
export function remarksLeftAlone(remarks: readonly Remark[]): number {
  return remarks.filter((remark) => isStanding(remark) && !asks(remark)).length;
}

export function leftAloneText(amount: number): string {
  return `The team left ${count(amount, "comment")} alone. To ask it for a change, comment on a line, or begin with @teamwork.`;
}

function placeOf({ path, line }: Remark): string {
  return path ? `${oneLine(path, 200)}${line ? `:${line}` : ""}` : "the whole change";
}

function remarksText(remarks: readonly Remark[]): string {
  return lines(
    remarks.map(
      (remark) =>
        `\n${oneLine(remark.author.name, 60)} on ${placeOf(remark)}:\n${indent(visibleText(remark.text).slice(0, MOST_REMARK_CHARS))}`,
    ),
  );
}

function taking(pull: Pull, remarks: readonly Remark[], task: string, round = 0): TeamEvent {
  const owed = [...new Set(remarks.map(({ thread }) => thread))].map((thread) => ({ thread, task, round }));
  return { type: "round.taken", pull: pull.number, remarks: remarks.map(({ id }) => id), owed };
}

/** Where no further round may begin: the question that asks for more, or nothing. */
function outOfRounds(turn: Turn, { number, url }: Pull): TeamEvent[] | undefined {
  const { rounds, question, isLeft } = followedPull(turn.state.tracker, number);
  if (question || isLeft) return [];
  if (rounds < MOST_ROUNDS) return undefined;
  const { id, events } = putQuestion(turn, {
    text: `${oneLine(url, 200)} has had ${count(rounds, "round")} of changes, and more are asked for. Should the team go on? With no, they are left to you.`,
    options: ["yes", "no"],
  });
  return [...events, { type: "rounds.spent", pull: number, question: id }];
}

/** For a brief's pull request. `admitted` are remarks that the team may act on; `ci` is a red run of its head. */
export function decideFeedback(turn: Turn, pull: Pull, admitted: readonly Remark[], ci?: CiReading): TeamEvent[] {
  const { state } = turn;
  const isAtIt = taskAbout(turn, FEEDBACK) !== undefined;
  const remarks = isAtIt ? [] : freshRemarks(state, pull.number, admitted).slice(0, MOST_REMARKS_A_ROUND);
  const [first] = remarks;
  const red = ci && ciTask(ci);
  const asked: TaskDraft | undefined = first && {
    role: "developer",
    priority: "P1",
    trouble: FEEDBACK,
    title: `Address ${remarks.length === 1 ? `the review of ${placeOf(first)}` : count(remarks.length, "review comment")}`,
    body: lines(
      `Reviewers of pull request ${pull.number} ask for the following. Your self-check's note is posted as the reply, so say there what you did about each. If nothing should change, hand the task back with the answer.`,
      remarksText(remarks),
    ),
  };
  const drafts = [asked ?? [], red && !taskWithKey(state, red.key) && !taskAbout(turn, red.trouble) ? red : []].flat();
  if (drafts.length === 0) return [];
  const stopped = outOfRounds(turn, pull);
  if (stopped) return stopped;
  const { events, outcomes } = decideAdd(turn, drafts);
  return [...events, taking(pull, remarks, outcomes[0]?.task ?? "")];
}

/** For a task's own pull request: what is asked sends the task back to its author. */
export function decideTaskFeedback(turn: Turn, id: string, pull: Pull, admitted: readonly Remark[]): TeamEvent[] {
  const task = turn.state.tasks.get(id);
  const remarks = freshRemarks(turn.state, pull.number, admitted).slice(0, MOST_REMARKS_A_ROUND);
  if (task?.status !== "review" || remarks.length === 0) return [];
  const detail = `Changes are asked for on pull request ${pull.number}. Your next note is posted as the reply.${remarksText(remarks)}`;
  return (
    outOfRounds(turn, pull) ?? [
      { type: "task.returned", task: id, cause: "review", detail },
      taking(pull, remarks, id, task.round),
    ]
  );
}

/** The pull request that was opened for a task itself. */
export function pullOfTask(state: TeamState, id: string): Pull | undefined {
  return state
    .past(id)
    .flatMap(({ event }) => (event.type === "pr.hosted" ? event : []))
    .at(-1);
}

interface Reply extends OwedReply {
  mark: string;
  /** The first is the engine's own, and the rest is an agent's. */
  words: [string, string];
}

/** The replies that are due: `isPushed` says whether a task's work is on the pull request. */
export function repliesDue(state: TeamState, pull: number, isPushed: (task: Task) => boolean): Reply[] {
  return followedPull(state.tracker, pull).owed.flatMap((owed): Reply | [] => {
    const task = findTask(state, owed.task);
    const mark = markOf(state, owed.task, owed.thread, String(owed.round));
    const { status, round = 0, mergeCommit, submission, reason = "" } = task;
    if (status === "dropped" || (status === "done" && !submission?.commit))
      return { ...owed, mark, words: ["Nothing was changed for this.", submission?.note ?? reason] };
    if (round <= owed.round || !submission?.commit || !isPushed(task)) return [];
    return { ...owed, mark, words: [`Addressed in ${short(mergeCommit ?? submission.commit)}.`, submission.note] };
  });
}
