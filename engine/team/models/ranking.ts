import type { Role } from "../roster/roles.ts";
import type { ModelHost } from "./state.ts";

/** A model id exactly as something outside the engine gave it. */
export interface Reported {
  model: string;
  /** The flag, variable or file that named it. */
  source: string;
  host?: ModelHost;
  /** Where the source itself says what the model is for. */
  grade?: Grade;
  /** For a million output tokens, where the source says. */
  price?: number;
}

export type Grade = "strong" | "economy";

/** An id goes on a host's command line, so it cannot start with a hyphen or hold a space. */
export const MODEL_ID = /^[A-Za-z\d@][\w.:/@+[\]-]{0,255}$/;

const JUDGING: readonly Role[] = ["ceo", "cto", "architect", "reviewer", "security-auditor"];

export function gradeOf(role: Role): Grade {
  return JUDGING.includes(role) ? "strong" : "economy";
}

const SIZE_WORDS: [words: RegExp, size: number][] = [
  [/\b(nano|lite|tiny)\b/i, -2],
  [/\b(haiku|mini|flash|small|spark)\b/i, -1],
  [/\b(opus|pro|max|ultra|large)\b/i, 1],
];

function sizeOf({ model }: Reported): number {
  return SIZE_WORDS.find(([words]) => words.test(model))?.[1] ?? 0;
}

/** What a source declares wins; then price, if every model has one; then the size word in the id; then the order given. */
export function pickModels(reported: readonly Reported[]): Record<Grade, Reported> | undefined {
  const priced = reported.every(({ price }) => price !== undefined);
  const weight = (each: Reported): number => (priced ? (each.price ?? 0) : sizeOf(each));
  const pick = (grade: Grade, sign: number): Reported | undefined =>
    reported.find((each) => each.grade === grade) ??
    reported.toSorted((a, b) => Number(!!a.grade) - Number(!!b.grade) || sign * (weight(a) - weight(b)))[0];
  const [strong, economy] = [pick("strong", -1), pick("economy", 1)];
  return strong && economy && { strong, economy };
}
