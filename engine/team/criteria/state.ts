import type { Proof } from "../checks/run.ts";
import type { PersonAnswer } from "../person/state.ts";
import type { Role } from "../roster/roles.ts";
import type { Slice } from "../slice.ts";

export interface Brief {
  number: number;
  text: string;
  at: string;
}

export interface CriterionTerms {
  text: string;
  owner: Role;
  check?: string;
  /** No command can check it; only the person's answer does. */
  manual?: boolean;
  /** The number of the brief that it answers. */
  brief: number;
}

export interface Criterion extends CriterionTerms {
  id: string;
  /** The verifier's own command, run again with the check when the proof goes stale. */
  evidence?: string;
  proof?: Proof;
  /** What a manual criterion has in place of a proof. */
  answer?: PersonAnswer & { passed: boolean; at: string };
}

export type CriteriaEvent =
  | { type: "brief.added"; brief: number; text: string }
  | ({ type: "criterion.set"; criterion: string } & CriterionTerms)
  | { type: "criterion.checked"; criterion: string; evidence?: string; proof: Proof }
  | ({ type: "criterion.answered"; criterion: string; passed: boolean } & PersonAnswer)
  | { type: "criterion.reopened"; criterion: string; reason?: string }
  | { type: "criterion.removed"; criterion: string; reason?: string };

export interface Criteria {
  briefs: Brief[];
  byId: Record<string, Criterion>;
}

export const criteria: Slice<Criteria> = {
  initial: () => ({ briefs: [], byId: {} }),
  on: {
    "brief.added": (state, { brief, text }, { at }) => state.briefs.push({ number: brief, text, at }),
    "criterion.set": (state, { type: _, criterion: id, ...terms }) => {
      state.byId[id] = { id, ...terms };
    },
    "criterion.checked": (state, { criterion, evidence, proof }) =>
      Object.assign(state.byId[criterion] ?? {}, { evidence, proof }),
    "criterion.answered": (state, { criterion, passed, text, relayed }, { at }) =>
      Object.assign(state.byId[criterion] ?? {}, { answer: { passed, text, relayed, at } }),
    // A yes outlasts any change. A no stands until more work is done, and then the person is asked again.
    "task.closed": (state, { status }) => {
      for (const criterion of status === "done" ? Object.values(state.byId) : [])
        if (criterion.answer?.passed === false) criterion.answer = undefined;
    },
    "criterion.reopened": (state, { criterion }) =>
      Object.assign(state.byId[criterion] ?? {}, { evidence: undefined, proof: undefined, answer: undefined }),
    "criterion.removed": (state, { criterion }) => delete state.byId[criterion],
  },
};
