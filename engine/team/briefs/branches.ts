import type { Pull } from "../remote/state.ts";
import type { Slice } from "../slice.ts";

/** A branch that belongs to open briefs: one, or one and its follow-ups. */
export interface BriefBranch {
  name: string;
  /** The branch that it was cut from, and is to be merged into. */
  from: string;
  briefs: number[];
  /** It was the person's before it was a brief's, so nothing is merged into it for them. */
  isAdopted?: boolean;
  /** It ends as a pull request, and so keeps up with `from` as the remote has that. */
  wantsPull?: boolean;
  /** Its commit at the last STOP, and the one that the remote was last known to have. */
  proved?: string;
  pushed?: string;
  pull?: Pull;
  /** The commit that the pull request's description is of. */
  described?: string;
}

export type BranchEvent =
  /** `briefs` were on the team's base until now. */
  | ({ type: "branch.cut"; base: string; briefs?: number[] } & Pick<BriefBranch, "from" | "isAdopted" | "wantsPull">)
  /** `commit` is its new tip, which holds `from`. */
  | { type: "branch.updated"; base: string; commit: string; from: string }
  | { type: "pull.wanted"; base: string }
  | { type: "pull.pushed"; base: string; commit: string }
  | ({ type: "pull.described"; base: string; commit: string } & Pull);

function change(list: BriefBranch[], base: string | undefined, changes: Partial<BriefBranch>): void {
  Object.assign(list.find(({ name }) => name === base) ?? {}, changes);
}

/** Empty for a team that works on one base, which then pays nothing for briefs having their own. */
export const briefBranches: Slice<BriefBranch[]> = {
  initial: () => [],
  on: {
    "branch.cut": (list, { type: _, base: name, briefs = [], ...terms }) =>
      list.push({ name, briefs: [...briefs], ...terms }),
    "brief.added": (list, { brief, base }) => list.find(({ name }) => name === base)?.briefs.push(brief),
    "brief.closed": (list, { brief }) => {
      const branch = list.find(({ briefs }) => briefs.includes(brief));
      branch?.briefs.splice(branch.briefs.indexOf(brief), 1);
      if (branch?.briefs.length === 0) list.splice(list.indexOf(branch), 1);
    },
    // Its description quotes the brief, and is due again after the next STOP even if the code stays.
    "brief.changed": (list, { brief }) =>
      change(list, list.find(({ briefs }) => briefs.includes(brief))?.name, {
        proved: undefined,
        described: undefined,
      }),
    "stop.reported": (list, { base, commit }) => change(list, base, { proved: commit }),
    "pull.wanted": (list, { base }) => change(list, base, { wantsPull: true }),
    "pull.pushed": (list, { base, commit }) => change(list, base, { pushed: commit }),
    "pull.described": (list, { base, commit, number, url }) =>
      change(list, base, { pull: { number, url }, described: commit }),
  },
};
