import type { Pull } from "../../../team/remote/state.ts";
import type { Account, Remark } from "../../../team/tracker/feedback.ts";
import type { Issue } from "../../../team/tracker/issues.ts";

export interface PullState {
  state: "open" | "merged" | "closed";
  head: string;
  /** The commit that it became on its base. */
  mergeCommit?: string;
}

/** A git host's issues, and what is said on its pull requests. */
export interface Tracker {
  /** The open ones with this label, oldest first. */
  issues(label: string): Promise<Issue[]>;
  issue(number: number): Promise<Issue>;
  /** Who last put the label on it. */
  labeller(number: number, label: string): Promise<Account | undefined>;
  /** By the host's permission call. What a comment says of its author's standing is not to be relied on. */
  mayWrite(account: Account): Promise<boolean>;
  pull(number: number): Promise<PullState>;
  /** The latest from that branch that are no longer open. */
  endedPulls(head: string): Promise<(Pull & { body: string })[]>;
  describe(number: number, body: string): Promise<void>;
  /** Oldest first within a thread. */
  remarks(pull: Pull): Promise<Remark[]>;
  /** `to` is the first remark of its thread. */
  reply(number: number, to: Remark, text: string): Promise<void>;
}

/** Stands for an account that was deleted. It has no access. */
export const NOBODY: Account = { name: "" };

/** A request for changes ends when its author approves. `reviews` are oldest first. */
export function isWithdrawn<T extends { state: string; user?: { login: string } | null }>(
  reviews: readonly T[],
  review: T,
): boolean {
  return reviews
    .slice(reviews.indexOf(review))
    .some(({ state, user }) => state === "APPROVED" && user?.login === review.user?.login);
}
