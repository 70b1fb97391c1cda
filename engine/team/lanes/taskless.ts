import { oneLine, short } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { disputeReasons, redLineReasons } from "../loop/person-reasons.ts";
import type { Reason } from "../loop/reason.ts";
import { taskReasons } from "../loop/work-reasons.ts";
import { putQuestion } from "../person/questions.ts";
import { USER } from "../person/state.ts";
import { accessAskedIn } from "../sandbox/rules.ts";
import type { Turn } from "../turn.ts";
import { hasUrgentMail } from "./mail.ts";
import { type LaneWork, MOST_ATTEMPTS } from "./work.ts";

type Keyed = Reason & { key: string };

/** Reasons that only repeat another, or that the supervisor clears by dispatching, landing or running again. */
const NOT_FOR_AN_AGENT =
  /^(task-(open|in-review|approved|disputed|stopped)|waits-for-dependency|paths-overlap|ledger-broken|.*-stale)$/;

const MOST_REASONS_A_RUN = 20;

export function isStale({ code }: Reason): boolean {
  return code.endsWith("-stale");
}

/** The briefs that no criterion answers yet. These need no look at git, and do not wait for other work to end. */
export function unplannedBriefs({ state }: Turn): Keyed[] {
  const criteria = Object.values(state.criteria.byId);
  return state.criteria.briefs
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

/** Reasons that hold up work. They need no look at git either, and are seen to while other lanes run. */
const URGENT = /^(task-blocked|dropped-dependency|dispute-open|red-line)$/;

/** A proof's reason is unchanged while the code on the base is, and a dispute while it waits for the same move. */
function keyOf({ code, subject, lane, fix }: Reason, fingerprint: string): string {
  if (code === "no-criteria") return subject;
  if (code === "dispute-open") return `${code} ${subject} ${lane} ${fix.split(" ")[2]}`;
  return `${code} ${subject} ${URGENT.test(code) ? lane : short(fingerprint)}`;
}

/** The reasons that an agent could clear. A team that was never asked for anything has nothing to prove, and gets no turns. */
export function clearable({ state }: Turn, reasons: readonly Reason[], fingerprint = ""): Keyed[] {
  if (state.criteria.briefs.length + Object.keys(state.criteria.byId).length === 0) return [];
  const workIsOpen = state.tasks.size > 0;
  return (
    reasons
      .filter(({ code, lane }) => lane !== USER && !NOT_FOR_AN_AGENT.test(code))
      // What the open tasks will change cannot be proved yet.
      .filter(({ code }) => !(workIsOpen && /^(criterion|test|layer|role)-/.test(code)))
      .map((reason) => ({ ...reason, key: keyOf(reason, fingerprint) }))
  );
}

export function urgentReasons(turn: Turn): Keyed[] {
  const heldUp = turn.state.tasks.places(({ status, lostDeps }) => status === "blocked" || lostDeps?.length).length > 0;
  const reasons = [...redLineReasons(turn), ...disputeReasons(turn), ...(heldUp ? taskReasons(turn) : [])];
  return clearable(turn, reasons).filter(({ code }) => URGENT.test(code));
}

function isWithPerson({ state }: Turn, { key }: Keyed): boolean {
  return state.lanes.attempts[key]?.question !== undefined;
}

function isExhausted({ state }: Turn, { key }: Keyed): boolean {
  return (state.lanes.attempts[key]?.runs ?? 0) >= MOST_ATTEMPTS;
}

/** One turn for the first idle instance that has reasons to clear. A CEO waits for the answer to a question that is not about one task. */
export function nextTaskless(
  turn: Turn,
  work: "plan" | "fix",
  reasons: readonly Keyed[],
  idle: readonly string[],
): LaneWork | undefined {
  const asking = Object.values(turn.state.questions).flatMap(({ id, by, task }) =>
    task === undefined && !accessAskedIn(turn.state, id) ? by : [],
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

/** The turn that does not wait for the team to fall idle: to plan, to free work that is held up, or to read a message. */
export function nextUrgentTaskless(turn: Turn, idle: readonly string[]): LaneWork | undefined {
  const job =
    nextTaskless(turn, "plan", unplannedBriefs(turn), idle) ?? nextTaskless(turn, "fix", urgentReasons(turn), idle);
  if (job) return job;
  const instance = idle.find((name) => hasUrgentMail(turn, name));
  return instance === undefined ? undefined : { instance, work: "fix", reasons: [], events: [] };
}

/** Takes back a question of `decideEscalation` once none of its reasons is among all that `loop` now gives. */
export function decideOutdatedQuestions({ state }: Turn, reasons: readonly Reason[], fingerprint = ""): TeamEvent[] {
  const standing = new Set(reasons.map((reason) => keyOf(reason, fingerprint)));
  const asked = Object.entries(state.lanes.attempts);
  return Object.keys(state.questions).flatMap((id): TeamEvent[] => {
    const keys = asked.flatMap(([key, { question }]) => (question === id ? key : []));
    if (keys.length === 0 || keys.some((key) => standing.has(key))) return [];
    return [{ type: "question.withdrawn", question: id, reason: "What it asked about has changed." }];
  });
}

/** Puts to the person, as one question, whatever three turns have left unchanged. */
export function decideAskWhenStuck(turn: Turn, reasons: readonly Keyed[]): TeamEvent[] {
  const stuck = reasons.filter((reason) => isExhausted(turn, reason) && !turn.state.lanes.running[reason.lane]);
  if (stuck.length === 0) return [];
  const list = stuck.map(({ message, lane }) => `- ${message} (${lane})`).join("\n");
  const { id, events } = putQuestion(turn, {
    text: `Three turns have not cleared this. How should the team go on?\n${list}`,
  });
  return [...events, { type: "reasons.escalated", keys: stuck.map(({ key }) => key), question: id }];
}
