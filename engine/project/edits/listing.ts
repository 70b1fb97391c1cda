import { Failure, refusal } from "../../failure.ts";
import { StaleCache } from "../../ledger/record.ts";
import { fits, fitsTitle, LIMITS, listLimit } from "../../limits.ts";
import type { TeamState } from "../../team/state.ts";
import type { Decide } from "../../team/turn.ts";
import type { ListEntry } from "./entries.ts";
import type { Line } from "./lines.ts";

/** What an entry says. A field that is `undefined` was left out, which changes nothing. */
export type EntryFields = Record<string, { value: string; line: Line } | undefined>;

/** What one kind of list in a view means. Anything here may throw a `Failure`, which rejects that one edit. */
export interface Listing {
  /** What its ids start with. */
  prefix: string;
  /** Each way to type a field's name, in lower case, and the field that it means. */
  names: Record<string, string>;
  /** What each field that is not free text can hold. */
  shapes: Record<string, RegExp>;
  /** An entry's text as of a record, and whether it was in this view then. */
  written(state: TeamState, id: string, upTo: number): { text: string; listed: boolean } | undefined;
  /** `written` is the entry as the engine wrote it, whose layout the body keeps where its words are the same. */
  read(entry: ListEntry, written?: ListEntry): EntryFields;
  /** `stamp` is the same whenever the same copy of the file is saved. */
  add(entry: ListEntry, fields: EntryFields, stamp: number): Decide;
  change(id: string, field: string, value: string): Decide;
  /** The command that does what deleting an entry does not. */
  removal(id: string): string;
}

/** An edit that was found: what to record for it. A `Failure` from `decide` rejects it. */
export interface Edit {
  line: Pick<Line, "number" | "text">;
  decide: Decide;
}

export function rejection(message: string, hint: string): Failure {
  return refusal("edit-rejected", message, hint);
}

/** Only a rule's refusal rejects an edit. Any other error stops the command, and leaves the file as it is. */
export function isRejection(error: unknown): error is Failure {
  return error instanceof Failure && !(error instanceof StaleCache);
}

export function rejected(line: Edit["line"], failure: Failure): Edit {
  return {
    line,
    decide: () => {
      throw failure;
    },
  };
}

export function asTitle(text: string, what = "title"): string {
  if (fitsTitle(text)) return asText(text, what);
  throw rejection(`The ${what} is ${LIMITS.title.over}.`, "Shorten it.");
}

export function asText(text: string, what = "text"): string {
  if (text === "") throw rejection(`The ${what} is empty.`, "Type one.");
  if (!fits(text, LIMITS.text)) throw rejection(`The ${what} is ${LIMITS.text.over}.`, "Shorten it.");
  return text;
}

export function asList(text: string, what: string): string[] {
  const items = text
    .split(/[,;]/)
    .map((item) => item.trim())
    .filter(Boolean);
  const { most, over } = listLimit(what);
  if (items.length <= most) return items.map((item) => asTitle(item, "item"));
  throw rejection(`That is ${over}.`, "Leave some out.");
}
