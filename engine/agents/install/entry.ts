import { cannotAnswer } from "../../failure.ts";

/** One thing put into a settings file that is the user's. */
export interface Setting {
  file: string;
  keys: string[];
  value: unknown;
  /** The value is one item of the list at `keys`. */
  item?: boolean;
  /** Text by which an item is still known after the user has edited it. */
  mark?: string;
}

/** Edits a settings file as text, so that its comments and layout stay, and removing undoes adding. */
export interface SettingsFormat {
  /** What a file that is not there counts as. */
  blank: string;
  parse(text: string, file: string): unknown;
  /** Both give `undefined` where the file's shape does not allow the edit. */
  add(text: string, entry: Setting): string | undefined;
  /** Also removes the containers that this empties, but for the first `found` keys, which were there before. */
  remove(text: string, entry: Setting, found: number): string | undefined;
}

export function valueAt(settings: unknown, keys: readonly string[]): unknown {
  return keys.reduce((holder, key) => Reflect.get(Object(holder), key), settings);
}

/** The entry's value inside the containers that `keys` name. */
export function nested(keys: readonly string[], { value, item }: Setting): unknown {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), item ? [value] : value);
}

/** Equal as data, whatever the order of keys or the prototypes that a parser gave them. */
export function sameValue(a: unknown, b: unknown): boolean {
  return leavesOf(a) === leavesOf(b);
}

function leaves(value: unknown, at: string): string[] {
  if (typeof value !== "object" || value === null || value instanceof Date) return [`${at}=${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, at + (Array.isArray(value) ? "[]" : JSON.stringify(key))),
  );
}

/** Every plain value in the documents with its place, as text that can be compared. */
export function leavesOf(...documents: unknown[]): string {
  return documents
    .flatMap((document) => leaves(document, ""))
    .sort()
    .join("\n");
}

/** `other` is something of the user's in the entry's place, which may be an edit of it. */
export function standingOf(settings: unknown, { keys, value, item, mark }: Setting): "present" | "other" | "absent" {
  const held = valueAt(settings, keys);
  if (held === undefined) return "absent";
  if (!item) return sameValue(held, value) ? "present" : "other";
  if (!Array.isArray(held)) return "other";
  if (held.some((each) => sameValue(each, value))) return "present";
  return mark && JSON.stringify(held).includes(mark) ? "other" : "absent";
}

export function badSettings(file: string, problem: string): Error {
  return cannotAnswer(
    "bad-host-settings",
    `${file}: ${problem}.`,
    "Nothing was changed. Mend it, then run this again.",
  );
}
