import { carry, outdateProofs, outlasts, type Proof, type Proved, type Script } from "../checks/run.ts";
import type { PersonAnswer } from "../person/state.ts";
import type { Role } from "../roster/roles.ts";
import type { Slice } from "../slice.ts";

export interface CriterionTerms {
  text: string;
  owner: Role;
  check?: string;
  script?: Script;
  /** It is meant to hold before the work too, and so need not be seen to fail. */
  holds?: boolean;
  /** No command can check it; only the person's answer does. */
  manual?: boolean;
  /** The number of the brief that it answers. */
  brief: number;
}

/** How a criterion did on the commit where its brief began, with the tests of its proof copied back. */
export interface AtStart {
  commit: string;
  failed: boolean;
  run: string;
}

type CriterionProof = Proof & { atStart?: AtStart };

export interface Criterion extends CriterionTerms, Proved<CriterionProof> {
  id: string;
  /** The verifier's own command, run again with the check when the proof goes stale. */
  evidence?: string;
  /** Its check passes without the project. */
  hollow?: boolean;
  /** What a manual criterion has in place of a proof. */
  answer?: PersonAnswer & { passed: boolean; at: string };
}

export type CriteriaEvent =
  | ({ type: "criterion.set"; criterion: string } & CriterionTerms)
  /** With `base`, it was run there as a regression check. */
  | { type: "criterion.checked"; criterion: string; evidence?: string; proof: CriterionProof; base?: string }
  | ({ type: "criterion.answered"; criterion: string; passed: boolean } & PersonAnswer)
  | { type: "criterion.reopened"; criterion: string; reason?: string }
  | { type: "criterion.removed"; criterion: string; reason?: string };

interface Criteria {
  byId: Record<string, Criterion>;
}

export const criteria: Slice<Criteria> = {
  initial: () => ({ byId: {} }),
  on: {
    "setup.added": outdateProofs,
    "setup.cleared": outdateProofs,
    "setup.replaced": outdateProofs,
    "criterion.set": (state, { type: _, criterion: id, ...terms }) => {
      state.byId[id] = { id, ...terms };
    },
    "criterion.checked": ({ byId }, { criterion, evidence, proof, base }) =>
      base
        ? carry(byId[criterion], base, proof)
        : Object.assign(byId[criterion] ?? {}, { evidence, proof, hollow: undefined }),
    "brief.closed": ({ byId }, { brief, how }) => {
      for (const each of Object.values(byId)) if (each.brief === brief && !outlasts(each, how)) delete byId[each.id];
    },
    // Where it has evidence too, that may be the hollow part, so the check is tried again without it.
    "check.refused": ({ byId }, { criterion = "" }) =>
      Object.assign(byId[criterion] ?? {}, {
        hollow: !byId[criterion]?.evidence,
        evidence: undefined,
        proof: undefined,
      }),
    "criterion.answered": (state, { criterion, passed, text, relayed }, { at }) =>
      Object.assign(state.byId[criterion] ?? {}, { answer: { passed, text, relayed, at } }),
    // A yes outlasts any change. A no stands until more work is done, and then the person is asked again.
    "task.closed": (state, { status }) => {
      for (const criterion of status === "done" ? Object.values(state.byId) : [])
        if (criterion.answer?.passed === false) criterion.answer = undefined;
    },
    "criterion.reopened": (state, { criterion }) =>
      Object.assign(state.byId[criterion] ?? {}, {
        evidence: undefined,
        proof: undefined,
        carried: undefined,
        answer: undefined,
      }),
    "criterion.removed": (state, { criterion }) => delete state.byId[criterion],
  },
};
