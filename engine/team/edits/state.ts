import type { Slice } from "../slice.ts";

/** The author of whatever was typed into a view. Nobody knows who typed it, so it renews no instance's lease. */
export const HAND = "hand-edit";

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

export type EditEvent =
  | ({ type: "edit.rejected" } & RejectedEdit)
  | { type: "edit.cleared" }
  | { type: "note.added"; view: string; text: string }
  | { type: "note.removed"; view: string; text: string };

/** A paragraph that someone typed into a view, and the record that took it in. */
export interface ViewNote {
  text: string;
  seq: number;
}

/** The rejected edits that nobody has cleared yet. */
export const edits: Slice<{ rejected: RejectedEdit[] }> = {
  initial: () => ({ rejected: [] }),
  on: {
    "edit.rejected": (state, { type: _, ...edit }) => state.rejected.push(edit),
    "edit.cleared": (state) => Object.assign(state, { rejected: [] }),
  },
};

export const viewNotes: Slice<Record<string, ViewNote[]>> = {
  initial: () => ({}),
  on: {
    "note.added": (byView, { view, text }, { seq }) => {
      const notes = byView[view] ?? [];
      if (!notes.some((note) => note.text === text)) byView[view] = [...notes, { text, seq }];
    },
    "note.removed": (byView, { view, text }) => {
      byView[view] = byView[view]?.filter((note) => note.text !== text) ?? [];
    },
  },
};
