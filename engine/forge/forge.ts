import type { Alert, CiJob, PolicyCheck, PolicyRule, Pull } from "../team/shipping/state.ts";

export interface Job extends CiJob {
  /** The end of its log, or what the host offers in place of one. */
  log?(): Promise<string>;
}

export interface Proposal {
  head: string;
  base: string;
  title: string;
  body: string;
}

/** All that the engine asks of a git host. Whatever cannot be read or done throws a `Failure`. */
export interface Forge {
  name: string;
  isProtected(branch: string): Promise<boolean>;
  policy(branch: string): Promise<Record<PolicyRule, Finding>>;
  jobs(commit: string, branch: string): Promise<Job[]>;
  /** Finds the open pull request from that head, or opens it. */
  openPull(proposal: Proposal): Promise<Pull>;
  /** Merges only if the pull request's head is still `commit`. */
  squashMerge(pull: Pull, commit: string, message: { subject: string; body: string }): Promise<void>;
  /** Absent where the host has no code scanning. */
  scanning?: {
    /** Every open alert. It throws where no scan has run, since that is not the same as none found. */
    alerts(branch: string): Promise<Alert[]>;
    dismiss(number: string, reason: string): Promise<void>;
  };
}

export type Finding = Omit<PolicyCheck, "rule">;

/** `met` is undefined where the setting could not be read, and `unread` then says why. */
export function finding(met: boolean | undefined, advice: string, unread?: string): Finding {
  if (met === undefined) return { status: "unknown", advice: unread };
  return met ? { status: "met" } : { status: "drift", advice };
}

/** Tags that a rule must cover to count as protecting `v*`. */
export const SAMPLE_TAGS = ["v0.1.0", "v27.3.14"];

/** For the patterns that hosts put on branch and tag names, where `*` stands for any run of characters. */
export function matchesWildcard(pattern: string, name: string): boolean {
  const parts = pattern.split(/\*+/).map((part) => part.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(name);
}
