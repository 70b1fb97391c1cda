import type { Slice } from "../slice.ts";
import type { TeamState } from "../state.ts";

/** What the team has taken from a git host's issues and pull requests, and what it owes there. */

/** A thread that a task is to answer. `round` is how often that task had been submitted then. */
export interface OwedReply {
  thread: string;
  task: string;
  round: number;
}

interface FollowedPull {
  /** The remarks that have become work. */
  taken: string[];
  owed: OwedReply[];
  /** Since the person was last asked whether to go on. */
  rounds: number;
  question?: string;
  /** The person said not to. */
  isLeft?: boolean;
}

/** A stranger's text, by its hash, and the person's word on it. */
interface HeldText {
  digest: string;
  question: string;
  agreed?: boolean;
}

export type TrackerEvent =
  | { type: "issue.wanted"; issue: number; base?: string; needsApproval?: boolean }
  | { type: "issue.passed"; issue: number; reason: string }
  | { type: "text.held"; source: string; digest: string; question: string }
  | { type: "tracker.answered"; question: string; agreed: boolean }
  | { type: "round.taken"; pull: number; remarks: string[]; owed: OwedReply[] }
  | { type: "rounds.spent"; pull: number; question: string }
  | { type: "thread.answered"; pull: number; thread: string; task: string };

interface Tracker {
  /** The issues that `run --issue` named, until each is a brief. */
  wanted: { issue: number; base?: string; needsApproval?: boolean }[];
  /** By source, such as `issue 7`. */
  held: Record<string, HeldText>;
  pulls: Record<number, FollowedPull>;
}

export function followedPull({ pulls }: Tracker, number: number): FollowedPull {
  return pulls[number] ?? { taken: [], owed: [], rounds: 0 };
}

export function isTrackerQuestion({ tracker }: TeamState, id: string): boolean {
  return [...Object.values(tracker.held), ...Object.values(tracker.pulls)].some(({ question }) => question === id);
}

function change(state: Tracker, pull: number, changes: (known: FollowedPull) => Partial<FollowedPull>): void {
  const known = followedPull(state, pull);
  state.pulls[pull] = { ...known, ...changes(known) };
}

function unwant(state: Tracker, { issue }: { issue?: number }): void {
  state.wanted = state.wanted.filter((each) => each.issue !== issue);
}

function settle({ held, pulls }: Tracker, question: string, agreed: boolean): void {
  for (const text of Object.values(held)) if (text.question === question) text.agreed = agreed;
  for (const pull of Object.values(pulls))
    if (pull.question === question) Object.assign(pull, { question: undefined, rounds: 0, isLeft: !agreed });
}

export const tracker: Slice<Tracker> = {
  initial: () => ({ wanted: [], held: {}, pulls: {} }),
  on: {
    "issue.wanted": (state, { type: _, ...wanted }) => {
      unwant(state, wanted);
      state.wanted.push(wanted);
      // Naming an issue again asks again about a text that was turned down.
      const source = `issue ${wanted.issue}`;
      if (state.held[source]?.agreed === false) delete state.held[source];
    },
    "issue.passed": unwant,
    "brief.added": unwant,
    "text.held": ({ held }, { type: _, source, ...text }) => Object.assign(held, { [source]: text }),
    "tracker.answered": (state, { question, agreed }) => settle(state, question, agreed),
    "question.withdrawn": (state, { question }) => settle(state, question, false),
    "round.taken": (state, { pull, remarks, owed }) =>
      change(state, pull, (known) => ({
        taken: [...known.taken, ...remarks],
        owed: [...known.owed, ...owed],
        rounds: known.rounds + 1,
      })),
    "rounds.spent": (state, { pull, question }) => change(state, pull, () => ({ question })),
    "thread.answered": (state, { pull, thread, task }) =>
      change(state, pull, ({ owed }) => ({
        owed: owed.filter((each) => each.thread !== thread || each.task !== task),
      })),
  },
};
