import type { SandboxMode } from "../sandbox/mode.ts";
import type { Slice } from "../slice.ts";

/** `work` and `review` are on a task; `plan` is on a brief; `fix` clears other reasons that `loop` gives. */
export type WorkKind = "plan" | "work" | "review" | "fix";

/** `lost`: its supervisor died before it could say. `unavailable`: its provider was down, or could not be reached. */
export type LaneEnding =
  | "finished"
  | "failed"
  | "timeout"
  | "stopped"
  | "lost"
  | "rate-limited"
  | "unavailable"
  | "login-failed"
  | "account-refused"
  | "failed-at-once";

/** What a run came to, by the ledger and git. `excused` says nothing of the work, and uses up no attempt. */
export type LaneResult = "delivered" | "advanced" | "nothing" | "excused";

export interface LaneStart {
  laneRun: string;
  instance: string;
  work: WorkKind;
  task?: string;
  /** The brief that it is for, and that brief's own branch. */
  brief?: number;
  base?: string;
  /** With no task: the keys of the reasons that it was given. */
  keys?: string[];
  /** The number of the team's latest message as it started. */
  lastMessage?: number;
  host: string;
  model?: string;
  /** Where it runs, in a team on several machines. */
  machine?: string;
}

export interface LaneEnd extends LaneStart {
  ending: LaneEnding;
  yield: LaneResult;
  message?: string;
  ms: number;
  /** It went on with the conversation of its task's last run. Its tokens and cost are its own. */
  resumed?: true;
  /** What a host does not report is left out, never 0. */
  inputTokens?: number;
  outputTokens?: number;
  usd?: number;
}

export type LaneEvent =
  | { type: "supervisor.started"; host: string; sandbox: string; caps: Record<string, number | undefined> }
  | { type: "supervisor.ended"; outcome: string; note: string; briefs?: number[] }
  | ({ type: "lane.started" } & LaneStart)
  | ({ type: "lane.ended" } & LaneEnd)
  | { type: "lane.stopped"; instance: string }
  | { type: "lane.resumed"; instance: string }
  | { type: "team.paused" }
  | { type: "team.resumed" }
  | { type: "lanes.collided"; tasks: string[]; paths: string[] }
  | { type: "provider.paused"; provider: string; until: string; outage?: string }
  | { type: "provider.resumed"; provider: string }
  /** Three runs did not clear these reasons, and the question puts them to the person. */
  | { type: "reasons.escalated"; keys: string[]; question: string };

interface Attempts {
  /** Since the task was last submitted or ruled on, or the reason was first given. */
  runs: number;
  /** The latest of those, in a row, that got nowhere. */
  idle: number;
  /** The open question that it waits on, and then the person's answer. */
  question?: string;
  answer?: string;
  /** Its host failed at once on it, and then ran other work. */
  failsAlone?: boolean;
}

export interface FalseStart extends Pick<LaneEnd, "host" | "machine" | "message"> {
  /** The task, or the instance for a run with none. */
  subject: string;
  at: string;
}

export interface Lanes {
  /** By instance: each has at most one process. */
  running: Record<string, LaneStart & { at: string }>;
  last: Record<string, LaneEnd & { at: string }>;
  /** By instance: how far its messages had come when its last real run began. */
  heard: Record<string, { message?: number; at: string }>;
  /** As the last supervisor was started. */
  sandbox?: SandboxMode;
  /** Instances that a person has stopped. */
  stopped: string[];
  /** No supervisor starts a run or a landing. */
  paused?: boolean;
  pauses: { provider: string; since: string; until?: string; inARow: number; outage?: string }[];
  /** The runs that failed at once, since their host last started one that did not. */
  falseStarts: FalseStart[];
  /** By task id, or by a reason's key. */
  attempts: Record<string, Attempts>;
  /** Pairs of tasks whose lanes were told of a collision, with the files named so far. */
  collisions: { tasks: string[]; paths: string[] }[];
}

/** The subject that every ended run is filed under. */
export const LANE_RUNS = "LaneRuns";

function countAttempt({ attempts }: Lanes, end: LaneEnd): void {
  if (end.yield === "excused") return;
  for (const key of end.keys ?? (end.task === undefined ? [] : [end.task])) {
    const { runs = 0, idle = 0, answer, failsAlone } = attempts[key] ?? {};
    if (end.yield === "delivered" && !end.keys) delete attempts[key];
    else attempts[key] = { runs: runs + 1, idle: end.yield === "nothing" ? idle + 1 : 0, answer, failsAlone };
  }
}

function countFalseStart(state: Lanes, end: LaneEnd, began: string, at: string): void {
  const { task, instance, host, machine, message, ending } = end;
  if (ending === "failed-at-once" && end.yield === "excused")
    state.falseStarts.push({ subject: task ?? instance, host, machine, message, at });
  if (ending !== "finished" && ending !== "timeout") return;
  const disproved = state.falseStarts.filter(
    (each) => each.host === host && each.machine === machine && each.at <= began,
  );
  state.falseStarts = state.falseStarts.filter((each) => !disproved.includes(each));
  for (const { subject } of disproved.filter((each) => each.subject !== (task ?? instance)))
    state.attempts[subject] = { runs: 0, idle: 0, ...state.attempts[subject], failsAlone: true };
}

function settleQuestion({ attempts }: Lanes, { question, text }: { question: string; text?: string }): void {
  for (const [key, each] of Object.entries(attempts)) {
    if (each.question === question) attempts[key] = { runs: 0, idle: 0, answer: text };
  }
}

export const lanes: Slice<Lanes> = {
  initial: () => ({
    running: {},
    last: {},
    heard: {},
    stopped: [],
    pauses: [],
    falseStarts: [],
    attempts: {},
    collisions: [],
  }),
  files: (event) => (event.type === "lane.ended" ? [LANE_RUNS] : undefined),
  on: {
    "supervisor.started": (state, { sandbox }) => Object.assign(state, { falseStarts: [], sandbox }),
    "supervisor.ended": (state, { outcome }) =>
      Object.assign(state, { falseStarts: [] }, outcome === "stop" && { attempts: {} }),
    "lane.started": (state, { type: _, ...start }, { at }) =>
      Object.assign(state.running, { [start.instance]: { ...start, at } }),
    "lane.ended": (state, { type: _, ...end }, { at }) => {
      const began = state.running[end.instance]?.at ?? at;
      if (end.yield !== "excused") state.heard[end.instance] = { message: end.lastMessage, at: began };
      delete state.running[end.instance];
      state.last[end.instance] = { ...end, at };
      countAttempt(state, end);
      countFalseStart(state, end, began, at);
      if (end.ending === "finished")
        state.pauses = state.pauses.map((pause) => (pause.until ? pause : { ...pause, inARow: 0 }));
    },
    "lane.stopped": (state, { instance }) => state.stopped.push(instance),
    "lane.resumed": (state, { instance }) =>
      Object.assign(state, { stopped: state.stopped.filter((name) => name !== instance) }),
    "team.paused": (state) => Object.assign(state, { paused: true }),
    "team.resumed": (state) => Object.assign(state, { paused: undefined }),
    "lanes.collided": (state, { tasks, paths }) => state.collisions.push({ tasks, paths }),
    "provider.paused": (state, { provider, until, outage }, { at }) => {
      const inARow = (state.pauses.find((pause) => pause.provider === provider)?.inARow ?? 0) + 1;
      state.pauses = [
        ...state.pauses.filter((pause) => pause.provider !== provider),
        { provider, since: at, until, inARow, outage },
      ];
    },
    "provider.resumed": (state, { provider }) => {
      for (const pause of state.pauses) if (pause.provider === provider) pause.until = undefined;
    },
    "reasons.escalated": (state, { keys, question }) => {
      for (const key of keys) state.attempts[key] = { runs: 0, idle: 0, question };
    },
    "question.answered": settleQuestion,
    "question.withdrawn": settleQuestion,
    "task.blocked": (state, { task }) => delete state.attempts[task],
    "task.closed": (state, { task }) => {
      delete state.attempts[task];
      state.collisions = state.collisions.filter(({ tasks }) => !tasks.includes(task));
    },
  },
};
