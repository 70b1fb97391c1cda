import { short } from "../../text.ts";
import type { Stamp } from "../events.ts";
import type { PersonAnswer } from "../person/state.ts";
import type { Slice } from "../slice.ts";

export interface BriefTerms {
  text: string;
  /** The number of the issue that it was taken from. */
  issue?: number;
  /** The hash of that issue's text. */
  digest?: string;
  /** It skips planning, and this is its one task. */
  quick?: string;
}

export interface BriefEnd {
  how: "merged" | "closed" | "dropped";
  /** The branch that its work went to, and the commit there that brought it. */
  into?: string;
  commit?: string;
  reason?: string;
}

/** A plan that the person has not approved yet. */
interface HeldPlan {
  /** The open question that shows it. */
  question?: string;
  /** What the person wants changed, until a run has seen to it. */
  changes?: string;
  round: number;
}

export interface Brief extends BriefTerms {
  number: number;
  /** Its own branch. Without one, its work lands on the team's base. */
  base?: string;
  at: string;
  /** The record that added it, and the one after which the work that its report covers began. */
  seq: number;
  since: number;
  plan?: HeldPlan;
  /** What it said before its issue was edited, until the CEO has seen to that. */
  was?: string;
  /** How many of its tasks have landed, and who wrote them. */
  landings: number;
  authors: string[];
  lastLanding?: { commit: string; approval?: string };
  /** The tasks that the person has reverted, until the brief is given more work. */
  reverted?: string[];
  /** The test that someone who did not build it registered after its last landing. */
  acceptance?: string;
  /** For each round of acceptance that found a fault since the person was last heard: how many landings it had then. */
  failedRounds: number[];
  /** The open question that those rounds led to. */
  question?: string;
  /** STOP has been reported, and nothing was added to it since. */
  finished?: boolean;
  closed?: BriefEnd & { seq: number };
}

export type BriefEvent =
  /** It `follows` the briefs that stood at STOP when it came, though no supervisor had reported that. */
  | ({ type: "brief.added"; brief: number; base?: string; needsApproval?: boolean; follows?: number[] } & BriefTerms)
  /** The base's commit before any of its work. */
  | { type: "brief.began"; brief: number; commit: string }
  | { type: "brief.changed"; brief: number; text: string; digest: string }
  | { type: "plan.shown"; brief: number; question: string }
  | { type: "plan.answered"; brief: number; changes?: string }
  | { type: "brief.rejected"; brief: number; question?: string }
  | ({ type: "brief.answered"; brief: number; agreed: boolean } & PersonAnswer)
  | ({ type: "brief.closed"; brief: number } & BriefEnd)
  /** The landings so far are no longer demanded of the team's base, which is now another branch. */
  | { type: "base.changed"; from: string; base: string }
  /** Without `briefs`, of them all. A supervisor that ends at STOP says so in `supervisor.ended`. */
  | { type: "stop.reported"; briefs?: number[]; base?: string; commit?: string };

interface Briefs {
  list: Brief[];
  /** By number. Criteria written ahead of the first brief count as its own, so 1 may be here and not in the list. */
  starts: Record<number, string>;
  /** What the person said to its having no criterion that failed. */
  refactors: Record<number, PersonAnswer & { agreed: boolean }>;
  /** The records of the last STOP, and of the last change of the team's base. */
  stoppedAt: number;
  baseChangedAt: number;
}

function finish(state: Briefs, briefs: readonly number[] | undefined, { seq }: Stamp): void {
  state.stoppedAt = seq;
  for (const brief of state.list) if (briefs?.includes(brief.number) ?? true) brief.finished = true;
}

function change({ list }: Briefs, number: number | undefined, changes: Partial<Brief>): void {
  Object.assign(list[(number ?? 0) - 1] ?? {}, changes);
}

function settleQuestion({ list }: Briefs, question: string, changes: Partial<Brief>): void {
  for (const brief of list) {
    if (brief.question === question) Object.assign(brief, { question: undefined }, changes);
    if (brief.plan?.question === question) brief.plan.question = undefined;
  }
}

/** Names one round of planning, whose attempts are counted together. */
export function planKeyOf({ number, plan, was, digest = "" }: Brief): string {
  return `brief ${number}${plan?.round ? ` plan ${plan.round}` : ""}${was === undefined ? "" : ` as ${short(digest)}`}`;
}

/** A task that names no brief counts for the latest on the team's base, if that is open. */
export function briefOfTask({ list }: Briefs, task: { brief?: number }, seq = Infinity): Brief | undefined {
  if (task.brief !== undefined) return list[task.brief - 1];
  const latest = list.findLast((brief) => brief.seq < seq && !brief.base);
  return latest?.closed && latest.closed.seq <= seq ? undefined : latest;
}

export const briefs: Slice<Briefs> = {
  initial: () => ({ list: [], starts: {}, refactors: {}, stoppedAt: 0, baseChangedAt: 0 }),
  on: {
    "brief.added": ({ list, stoppedAt }, { type: _, brief: number, needsApproval, follows, ...terms }, { at, seq }) => {
      const beside = list.filter(({ base, finished, closed }) => base === terms.base && !finished && !closed);
      const since = Math.min(stoppedAt, ...beside.map((each) => each.since));
      const plan = needsApproval ? { round: 0 } : undefined;
      for (const brief of beside) brief.finished = follows?.includes(brief.number) || undefined;
      list.push({ number, ...terms, at, seq, since, plan, landings: 0, authors: [], failedRounds: [] });
    },
    "branch.cut": (state, { base, briefs: moved = [] }) => moved.map((number) => change(state, number, { base })),
    "brief.began": ({ starts }, { brief, commit }) => Object.assign(starts, { [brief]: commit }),
    "plan.shown": ({ list }, { brief, question }) => Object.assign(list[brief - 1]?.plan ?? {}, { question }),
    "plan.answered": (state, { brief, changes }) => {
      const round = (state.list[brief - 1]?.plan?.round ?? 0) + 1;
      change(state, brief, { plan: changes === undefined ? undefined : { changes, round } });
    },
    "brief.changed": (state, { brief, text, digest }) => {
      const { was, text: before } = state.list[brief - 1] ?? {};
      change(state, brief, { text, digest, was: was ?? before, finished: undefined, acceptance: undefined });
    },
    "lane.ended": ({ list }, { work, brief: number = 0, ending, keys = [] }) => {
      const brief = list[number - 1];
      // A run that began before the latest change has not seen it.
      if (!brief || work !== "plan" || ending !== "finished" || !keys.includes(planKeyOf(brief))) return;
      brief.was = undefined;
      if (brief.plan) brief.plan.changes = undefined;
    },
    "brief.answered": ({ refactors }, { brief, agreed, text, relayed }) =>
      Object.assign(refactors, { [brief]: { agreed, text, relayed } }),
    "brief.rejected": ({ list }, { brief: number, question }) => {
      const brief = list[number - 1];
      if (brief) Object.assign(brief, { failedRounds: [...brief.failedRounds, brief.landings], question });
    },
    "brief.closed": (state, { type: _, brief, ...end }, { seq }) => change(state, brief, { closed: { ...end, seq } }),
    "base.changed": (state, _, { seq }) => Object.assign(state, { baseChangedAt: seq }),
    "question.answered": (state, { question }) => settleQuestion(state, question, { failedRounds: [] }),
    "question.withdrawn": (state, { question }) => settleQuestion(state, question, {}),
    "criterion.set": (state, { brief }) => change(state, brief, { finished: undefined }),
    "task.added": (state, { brief, reverts }) => !reverts && change(state, brief, { reverted: undefined }),
    "task.closed": (state, closing) => {
      const { mergeCommit: commit, approval, owner, reverts } = closing;
      const brief = briefOfTask(state, closing);
      if (!brief || !commit) return;
      brief.lastLanding = { commit, approval: approval?.hash };
      if (reverts) return;
      const authors = [...new Set([...brief.authors, owner ?? []].flat())];
      Object.assign(brief, { landings: brief.landings + 1, authors, acceptance: undefined, finished: undefined });
    },
    "landing.reverted": (state, { task, brief = 0 }) =>
      change(state, brief, { reverted: [...(state.list[brief - 1]?.reverted ?? []), task], finished: undefined }),
    "test.added": (state, { test, brief }) => change(state, brief, { acceptance: test }),
    "test.removed": ({ list }, { test }) =>
      Object.assign(list.find(({ acceptance }) => acceptance === test) ?? {}, { acceptance: undefined }),
    "stop.reported": (state, event, stamp) => finish(state, event.briefs, stamp),
    "supervisor.ended": (state, event, stamp) => event.outcome === "stop" && finish(state, event.briefs, stamp),
  },
};
