import { cannotAnswer, refusal } from "../failure.ts";

/**
 * `reads` never appends, and `probes` also starts programs to find its answer. `records` only adds records; `changes`
 * can change files or move other work on; `runs` executes the project's commands, and so can take long.
 */
export const EFFECTS = ["reads", "records", "probes", "changes", "runs"] as const;

/** In order of restriction: a command that may be called from one may be called from all before it. */
const PLACES = ["terminal", "library", "mcp", "box"] as const;

/** Every command declares this. A flag that goes further declares what differs. */
export interface Access {
  effect: (typeof EFFECTS)[number];
  /** `person` is refused to lanes: unwatched, one could lower the bar, widen its rights or act outside the project. */
  who: "anyone" | "person" | "supervisor";
  /** `terminal` takes over a process or its streams. `box` touches only records and git, and runs code only in a box. */
  from: (typeof PLACES)[number];
}

export function reaches({ from }: Pick<Access, "from">, place: Access["from"]): boolean {
  return PLACES.indexOf(place) <= PLACES.indexOf(from);
}

export function forThePerson(what: string): Error {
  const hint = 'The CEO can ask for it: `teamwork ask "<question>"`. Any other lane runs `teamwork escalate "<why>"`.';
  return refusal("for-the-person", `A lane that a supervisor started may not ${what}.`, hint);
}

/** `use` is the command's name, with the flag where the access is that flag's. */
export function requireAccess(
  use: string,
  { who = "anyone", from = "box" }: Partial<Access>,
  caller: { isLane: boolean; place: Access["from"] },
): void {
  if (caller.isLane && who === "supervisor") {
    const hint = "There is nothing more for you to do on it.";
    throw refusal("for-the-supervisor", "The supervisor lands approved work by itself.", hint);
  }
  if (caller.isLane && who === "person") throw forThePerson(`run \`${use}\``);
  if (reaches({ from }, caller.place)) return;
  if (caller.place === "box") throw forThePerson(`run \`${use}\` from its sandbox`);
  throw cannotAnswer(
    "needs-a-process",
    `\`${use}\` needs a process of its own.`,
    `Run \`teamwork ${use}\` in a shell.`,
  );
}
