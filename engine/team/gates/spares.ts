import { isInstalled, type Preparation, setUpNeeded, type Wanted } from "./installed.ts";

/** What is made ahead for the tasks that have not started, and what of one checkout's set-up will do for another. */

const FEWEST_SPARES = 2;
const MOST_SPARES = 4;

/** A follow-up brief starts with one task. */
export const SPARES_AT_STOP = 1;

/** Fewer files than this are written in about the time that a process takes to start, so none are made ahead. */
export const MANY_FILES = 1000;

export function sparesWanted(unstarted: number): number {
  return Math.min(MOST_SPARES, Math.max(FEWEST_SPARES, unstarted));
}

/** Only packages are copied. What else a set-up made may be particular to its checkout, so it is always made again. */
export function copiedPart({ key, tree, made, fitsOneTree }: Preparation): {
  paths: string[];
  preparation: Preparation;
} {
  const paths = made.filter(isInstalled);
  return { paths, preparation: { key, made, fitsOneTree, tree: paths.length === made.length ? tree : undefined } };
}

/** What a checkout still needs once it has that part. A set-up that made nothing has its effect somewhere else. */
export function neededAfterCopy(copied: Preparation, wanted: Omit<Wanted, "fromNothing">): "none" | "rebuild" | "all" {
  return copied.made.some(isInstalled) ? setUpNeeded(copied, true, { ...wanted, fromNothing: false }) : "all";
}
