import type { Slice } from "../slice.ts";

/** The person, as the author of a record and as the lane that a `loop` reason falls to. */
export const USER = "user";

export interface QuestionTerms {
  text: string;
  options?: string[];
  recommend?: string;
  task?: string;
  /** The dispute that the answer will rule on. */
  dispute?: string;
  /** The base whose work it holds up, where there are several. */
  base?: string;
  /** A stranger's words, exactly as they stand. Only the person is shown them. */
  quoted?: string;
}

export interface Question extends QuestionTerms {
  id: string;
  by: string;
  at: string;
}

export interface PersonAnswer {
  text: string;
  /** The CEO passed it on; the person did not type it. */
  relayed: boolean;
}

export interface RedLine {
  id: string;
  lane: string;
  text: string;
  task?: string;
  by: string;
  at: string;
}

export type PersonEvent =
  | ({ type: "question.asked"; question: string } & QuestionTerms)
  | ({ type: "question.answered"; question: string; task?: string } & PersonAnswer)
  | ({ type: "question.corrected"; question: string; task?: string } & PersonAnswer)
  | { type: "question.withdrawn"; question: string; task?: string; reason?: string }
  | { type: "redline.recorded"; redline: string; lane: string; text: string; task?: string }
  | { type: "redline.closed"; redline: string; task?: string; reason?: string };

export const questions: Slice<Record<string, Question>> = {
  initial: () => ({}),
  on: {
    "question.asked": (open, { type: _, question: id, ...terms }, { by, at }) => {
      open[id] = { id, ...terms, by, at };
    },
    "question.answered": (open, { question }) => delete open[question],
    "question.withdrawn": (open, { question }) => delete open[question],
  },
};

export const redlines: Slice<Record<string, RedLine>> = {
  initial: () => ({}),
  on: {
    "redline.recorded": (standing, { redline: id, lane, text, task }, { by, at }) => {
      standing[id] = { id, lane, text, task, by, at };
    },
    "redline.closed": (standing, { redline }) => delete standing[redline],
  },
};
