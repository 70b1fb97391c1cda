import { sha256 } from "../../digest.ts";
import { oneLine, short } from "../../text.ts";
import { unaccepted } from "../bar/rules.ts";
import { isPlanned } from "../briefs/quick.ts";
import {
  basesInPlay,
  briefsOn,
  concerns,
  hasOpenTasks,
  isAtRest,
  isOn,
  namedBase,
  wasGivenWork,
} from "../briefs/scope.ts";
import { planKeyOf } from "../briefs/state.ts";
import { movesOn } from "../disputes/tribunal.ts";
import type { TeamEvent } from "../events.ts";
import { disputeReasons, redLineReasons } from "../loop/person-reasons.ts";
import { isForEngine, isOfKind, type Reason } from "../loop/reason.ts";
import { taskReasons } from "../loop/work-reasons.ts";
import { putQuestion } from "../person/questions.ts";
import { USER } from "../person/state.ts";
import { accessAskedIn } from "../sandbox/rules.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import { hasUrgentMail, newMail } from "./mail.ts";
import { type LaneWork, MOST_ATTEMPTS } from "./work.ts";

/** A lane's runs that have no task: to plan a brief, or to clear reasons that hold off STOP. */

type Keyed = Reason & { key: string };

const MOST_REASONS_A_RUN = 20;

/** The briefs that no criterion answers yet, or whose plan is to change. These need no look at git, and wait for no other work. */
export function unplannedBriefs(turn: Turn): Keyed[] {
  return briefsOn(turn)
    .filter((brief) => (brief.was ?? brief.plan?.changes) !== undefined || !isPlanned(turn.state, brief))
    .map((brief) => {
      const { number, text } = brief;
      const [subject, key] = [`brief ${number}`, planKeyOf(brief)];
      const message = `Brief ${number} ${key === subject ? "has no criterion" : "needs its plan changed"}: ${oneLine(text, 80)}`;
      return { key, code: "no-criteria", subject, message, fix: "", lane: "ceo" };
    });
}

/** Attempts are counted by this key, so they start again when the base's code, or a dispute's next move, changes. */
function keyOf(state: TeamState, reason: Reason, fingerprint: string): string {
  const { code, subject, lane } = reason;
  if (code === "no-criteria") return subject;
  const dispute = code === "dispute-open" && state.disputes[subject];
  if (dispute) return `${code} ${subject} ${lane} ${movesOn(state, dispute)[0].verb}`;
  if (isOfKind(reason, "urgent")) return `${code} ${subject} ${lane}`;
  return `${code} ${subject} ${short(fingerprint)}${reason.base ? ` ${short(sha256(reason.base))}` : ""}`;
}

/** The reasons that an agent could clear. A team that was never asked for anything has nothing to prove, and only frees its work. */
export function clearable(turn: Turn, reasons: readonly Reason[], fingerprint = ""): Keyed[] {
  const { state } = turn;
  const isAsked = wasGivenWork(state);
  if (isAtRest(turn) && !hasOpenTasks(turn)) return [];
  return reasons
    .filter((reason) => isAsked || isOfKind(reason, "urgent"))
    .filter((reason) => reason.lane !== USER && !isOfKind(reason, "automatic") && !isForEngine(reason))
    .filter((reason) => !hasOpenTasks(turn) || !isOfKind(reason, "proof"))
    .map((reason) => ({ ...reason, key: keyOf(state, reason, fingerprint) }));
}

export function urgentReasons(turn: Turn): Keyed[] {
  const heldUp =
    turn.state.tasks.count(
      (task) => task.status === "blocked" || task.lostDeps?.length || unaccepted(task, "ceo").length,
    ) > 0;
  const reasons = [...redLineReasons(turn), ...disputeReasons(turn), ...(heldUp ? taskReasons(turn) : [])];
  return clearable(turn, reasons).filter((reason) => isOfKind(reason, "urgent"));
}

function isWithPerson({ state }: Turn, { key }: Keyed): boolean {
  return state.lanes.attempts[key]?.question !== undefined;
}

function isExhausted({ state }: Turn, { key }: Keyed): boolean {
  return (state.lanes.attempts[key]?.runs ?? 0) >= MOST_ATTEMPTS;
}

/** One run for the first idle instance that has reasons to clear. A CEO waits for the answer to a question that is not about one task. */
export function nextTaskless(
  turn: Turn,
  work: "plan" | "fix",
  reasons: readonly Keyed[],
  idle: readonly string[],
): LaneWork | undefined {
  const asking = Object.values(turn.state.questions).flatMap(({ id, by, task, base }) =>
    task === undefined && concerns(turn, { base }) && accessAskedIn(turn.state, id).length === 0 ? by : [],
  );
  const open = reasons.filter((reason) => !isWithPerson(turn, reason) && !isExhausted(turn, reason));
  const instance = open.find(({ lane }) => idle.includes(lane) && !asking.includes(lane))?.lane;
  if (instance === undefined) return undefined;
  const given = open.filter(({ lane }) => lane === instance).slice(0, work === "plan" ? 1 : MOST_REASONS_A_RUN);
  return { instance, work, reasons: given, events: [], ...briefAndBase(turn, given) };
}

function briefAndBase(turn: Turn, reasons: readonly Reason[]): Pick<LaneWork, "brief" | "base"> {
  const briefs = briefsOn(turn).map(({ number }) => number);
  const named = briefs.find((number) => reasons.some(({ subject }) => subject === `brief ${number}`));
  return { brief: named ?? briefs.at(-1), base: namedBase(turn) };
}

/** The run that does not wait for the team to fall idle: to plan, to free work that is held up, or to read a message. */
export function nextUrgentTaskless(turn: Turn, idle: readonly string[]): LaneWork | undefined {
  const turns = basesInPlay(turn).map((base) => ({ ...turn, base }));
  for (const each of turns) {
    const chosen =
      nextTaskless(each, "plan", unplannedBriefs(each), idle) ?? nextTaskless(each, "fix", urgentReasons(each), idle);
    if (chosen) return chosen;
  }
  const instance = idle.find((name) => hasUrgentMail(turn, name));
  if (instance === undefined) return undefined;
  // It is most likely about what its sender last worked on.
  const { running, last } = turn.state.lanes;
  const { from = "" } = newMail(turn, instance).at(-1) ?? {};
  const sender = running[from] ?? last[from];
  const about = turns.find((each) => sender && isOn(each, sender)) ?? turns.at(-1) ?? turn;
  return { instance, work: "fix", reasons: [], events: [], ...briefAndBase(about, []) };
}

/** Takes back a question of `decideAskWhenStuck` once none of its reasons is among all that `loop` now gives. */
export function decideOutdatedQuestions(turn: Turn, reasons: readonly Reason[], fingerprint = ""): TeamEvent[] {
  const { state } = turn;
  const standing = new Set([
    ...reasons.map((reason) => keyOf(state, reason, fingerprint)),
    ...unplannedBriefs(turn).map(({ key }) => key),
  ]);
  // The question itself may be what turned its reason over to the person, and so changed the key.
  const turnedOver = reasons.flatMap(({ code, subject, lane }) => (lane === USER ? `${code} ${subject} ` : []));
  const stands = (key: string): boolean => standing.has(key) || turnedOver.some((start) => key.startsWith(start));
  const asked = Object.entries(state.lanes.attempts);
  return Object.values(state.questions)
    .filter((each) => isOn(turn, each))
    .flatMap(({ id }): TeamEvent[] => {
      const keys = asked.flatMap(([key, { question }]) => (question === id ? key : []));
      if (keys.length === 0 || keys.some(stands)) return [];
      return [{ type: "question.withdrawn", question: id, reason: "What it asked about has changed." }];
    });
}

/** Puts to the person, as one question, whatever three runs have left unchanged. */
export function decideAskWhenStuck(turn: Turn, reasons: readonly Keyed[]): TeamEvent[] {
  const stuck = reasons.filter((reason) => isExhausted(turn, reason) && !turn.state.lanes.running[reason.lane]);
  if (stuck.length === 0) return [];
  const list = stuck.map(({ message, lane }) => `- ${message} (${lane})`).join("\n");
  const { id, events } = putQuestion(turn, {
    text: `Three attempts have not cleared this. How should the team go on?\n${list}`,
  });
  return [...events, { type: "reasons.escalated", keys: stuck.map(({ key }) => key), question: id }];
}
