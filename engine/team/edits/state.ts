import type { Slice } from "../slice.ts";

/** A hand edit to a view that no command could have made. */
export interface RejectedEdit {
  /** The view, and the copy of it as it was edited; both relative to the team tree. */
  view: string;
  keptAt: string;
  /** Counted in that copy. */
  line: number;
  text: string;
  why: string;
}

export type EditEvent = ({ type: "edit.rejected" } & RejectedEdit) | { type: "edit.cleared" };

/** The rejected edits that nobody has cleared yet. */
const edits: Slice<{ rejected: RejectedEdit[] }> = {
  initial: () => ({ rejected: [] }),
  on: {
    "edit.rejected": (state, { type: _, ...edit }) => state.rejected.push(edit),
    "edit.cleared": (state) => Object.assign(state, { rejected: [] }),
  },
};

export const editSlices = { edits };
