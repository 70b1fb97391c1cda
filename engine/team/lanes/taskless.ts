import { oneLine, short } from "../../text.ts";
import { unaccepted } from "../bar/rules.ts";
import { movesOn } from "../disputes/tribunal.ts";
import type { TeamEvent } from "../events.ts";
import { disputeReasons, redLineReasons } from "../loop/person-reasons.ts";
import { isOfKind, type Reason } from "../loop/reason.ts";
import { taskReasons } from "../loop/work-reasons.ts";
import { putQuestion } from "../person/questions.ts";
import { USER } from "../person/state.ts";
import { accessAskedIn } from "../sandbox/rules.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import { hasUrgentMail } from "./mail.ts";
import { type LaneWork, MOST_ATTEMPTS } from "./work.ts";

/** A lane's runs that have no task: to plan a brief, or to clear reasons that hold off STOP. */

type Keyed = Reason & { key: string };

const MOST_REASONS_A_RUN = 20;

/** The briefs that no criterion answers yet. These need no look at git, and do not wait for other work to end. */
export function unplannedBriefs({ state }: Turn): Keyed[] {
  const criteria = Object.values(state.criteria.byId);
  return state.briefs.list
    .filter(({ number }) => !criteria.some(({ brief }) => brief === number))
    .map(({ number, text }) => {
      const subject = `brief ${number}`;
      return {
        key: subject,
        code: "no-criteria",
        subject,
        message: `Brief ${number} has no criterion: ${oneLine(text, 80)}`,
        fix: "",
        lane: "ceo",
      };
    });
}

/** Attempts are counted by this key, so they start again when the base's code, or a dispute's next move, changes. */
function keyOf(state: TeamState, reason: Reason, fingerprint: string): string {
  const { code, subject, lane } = reason;
  if (code === "no-criteria") return subject;
  const dispute = code === "dispute-open" && state.disputes[subject];
  if (dispute) return `${code} ${subject} ${lane} ${movesOn(state, dispute)[0].verb}`;
  return `${code} ${subject} ${isOfKind(reason, "urgent") ? lane : short(fingerprint)}`;
}

/** The reasons that an agent could clear. A team that was never asked for anything has nothing to prove, and gets no runs. */
export function clearable({ state }: Turn, reasons: readonly Reason[], fingerprint = ""): Keyed[] {
  if (state.briefs.list.length + Object.keys(state.criteria.byId).length === 0) return [];
  return reasons
    .filter((reason) => reason.lane !== USER && !isOfKind(reason, "automatic", "stale"))
    .filter((reason) => state.tasks.size === 0 || !isOfKind(reason, "proof"))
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
  const asking = Object.values(turn.state.questions).flatMap(({ id, by, task }) =>
    task === undefined && accessAskedIn(turn.state, id).length === 0 ? by : [],
  );
  const open = reasons.filter((reason) => !isWithPerson(turn, reason) && !isExhausted(turn, reason));
  const instance = open.find(({ lane }) => idle.includes(lane) && !asking.includes(lane))?.lane;
  if (instance === undefined) return undefined;
  return {
    instance,
    work,
    reasons: open.filter(({ lane }) => lane === instance).slice(0, MOST_REASONS_A_RUN),
    events: [],
  };
}

/** The run that does not wait for the team to fall idle: to plan, to free work that is held up, or to read a message. */
export function nextUrgentTaskless(turn: Turn, idle: readonly string[]): LaneWork | undefined {
  const chosen =
    nextTaskless(turn, "plan", unplannedBriefs(turn), idle) ?? nextTaskless(turn, "fix", urgentReasons(turn), idle);
  if (chosen) return chosen;
  const instance = idle.find((name) => hasUrgentMail(turn, name));
  return instance === undefined ? undefined : { instance, work: "fix", reasons: [], events: [] };
}

/** Takes back a question of `decideAskWhenStuck` once none of its reasons is among all that `loop` now gives. */
export function decideOutdatedQuestions({ state }: Turn, reasons: readonly Reason[], fingerprint = ""): TeamEvent[] {
  const standing = new Set(reasons.map((reason) => keyOf(state, reason, fingerprint)));
  const asked = Object.entries(state.lanes.attempts);
  return Object.keys(state.questions).flatMap((id): TeamEvent[] => {
    const keys = asked.flatMap(([key, { question }]) => (question === id ? key : []));
    if (keys.length === 0 || keys.some((key) => standing.has(key))) return [];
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
