import type { Stamp } from "../events.ts";
import type { PersonAnswer } from "../person/state.ts";
import type { Slice } from "../slice.ts";

export interface Brief {
  number: number;
  text: string;
  at: string;
  /** The record that added it. */
  seq: number;
  /** How many of its tasks have landed, and who wrote them. */
  landings: number;
  authors: string[];
  /** The test that someone who did not build it registered after its last landing. */
  acceptance?: string;
  /** For each round of acceptance that found a fault since the person was last heard: how many landings it had then. */
  failedRounds: number[];
  /** The open question that those rounds led to. */
  question?: string;
  /** A supervisor has reported STOP, and nothing was added to it since. */
  finished?: boolean;
}

export type BriefEvent =
  | { type: "brief.added"; brief: number; text: string }
  /** The base's commit before any of its work. */
  | { type: "brief.began"; brief: number; commit: string }
  | { type: "brief.rejected"; brief: number; question?: string }
  | ({ type: "brief.answered"; brief: number; agreed: boolean } & PersonAnswer)
  /** By a supervisor that stays. One that ends says so in `supervisor.ended`. */
  | { type: "stop.reported" };

export interface Briefs {
  list: Brief[];
  /** By number. Criteria written ahead of the first brief count as its own, so 1 may be here and not in the list. */
  starts: Record<number, string>;
  /** What the person said to its having no criterion that failed. */
  refactors: Record<number, PersonAnswer & { agreed: boolean }>;
  /** The record of the last STOP, and the one after which the work that a report covers began. */
  stoppedAt: number;
  reportedUpTo: number;
}

function finish(state: Briefs, _: unknown, { seq }: Stamp): void {
  state.stoppedAt = seq;
  for (const brief of state.list) brief.finished = true;
}

function change({ list }: Briefs, number: number | undefined, changes: Partial<Brief>): void {
  Object.assign(list[(number ?? list.length) - 1] ?? {}, changes);
}

function askedIn({ list }: Briefs, question: string): Partial<Brief> {
  return list.find((brief) => brief.question === question) ?? {};
}

export const briefs: Slice<Briefs> = {
  initial: () => ({ list: [], starts: {}, refactors: {}, stoppedAt: 0, reportedUpTo: 0 }),
  on: {
    "brief.added": (state, { brief, text }, { at, seq }) => {
      state.reportedUpTo = state.stoppedAt;
      state.list.push({ number: brief, text, at, seq, landings: 0, authors: [], failedRounds: [] });
    },
    "brief.began": ({ starts }, { brief, commit }) => Object.assign(starts, { [brief]: commit }),
    "brief.answered": ({ refactors }, { brief, agreed, text, relayed }) =>
      Object.assign(refactors, { [brief]: { agreed, text, relayed } }),
    "brief.rejected": ({ list }, { brief: number, question }) => {
      const brief = list[number - 1];
      if (brief) Object.assign(brief, { failedRounds: [...brief.failedRounds, brief.landings], question });
    },
    "question.answered": (state, { question }) =>
      Object.assign(askedIn(state, question), { question: undefined, failedRounds: [] }),
    "question.withdrawn": (state, { question }) => Object.assign(askedIn(state, question), { question: undefined }),
    "criterion.set": (state, { brief }) => change(state, brief, { finished: undefined }),
    "task.closed": ({ list }, { brief: number = list.length, mergeCommit, owner }) => {
      const brief = list[number - 1];
      if (!brief || !mergeCommit) return;
      const authors = [...new Set([...brief.authors, owner ?? []].flat())];
      Object.assign(brief, { landings: brief.landings + 1, authors, acceptance: undefined, finished: undefined });
    },
    "test.added": (state, { test, brief }) => brief && change(state, brief, { acceptance: test }),
    "test.removed": ({ list }, { test }) =>
      Object.assign(list.find(({ acceptance }) => acceptance === test) ?? {}, { acceptance: undefined }),
    "stop.reported": finish,
    "supervisor.ended": (state, event, stamp) => event.outcome === "stop" && finish(state, event, stamp),
  },
};
