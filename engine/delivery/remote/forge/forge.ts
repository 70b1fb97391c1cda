import type { Alert, CiJob, PolicyCheck, PolicyRule, Pull } from "../../../team/remote/state.ts";
import type { Tracker } from "./tracker.ts";

export interface ForgeCiJob extends CiJob {
  /** The end of its log, or what the forge offers in place of one. */
  log?(): Promise<string>;
}

interface PullProposal {
  head: string;
  base: string;
  title: string;
  body: string;
}

interface SquashMerge {
  /** The forge merges only if the pull request's head is still this. */
  commit: string;
  subject: string;
  body: string;
  /** Called just before each try. If it returns false, nothing is merged. */
  isWanted(): Promise<boolean>;
}

/** All that the engine asks of a git host. Whatever cannot be read or done throws a `Failure`. */
export interface Forge {
  name: string;
  /** As `owner/name`. */
  repository: string;
  tracker: Tracker;
  /** A public repository can be read without one, and takes no pull request. */
  requireToken(): void;
  isProtected(branch: string): Promise<boolean>;
  policy(branch: string): Promise<Record<PolicyRule, PolicyFinding>>;
  /** `pull` is the pull request that the commit heads, if any. */
  jobs(commit: string, branch: string, pull?: number): Promise<ForgeCiJob[]>;
  /** Finds the open pull request from that head, or opens it. */
  openPull(proposal: PullProposal): Promise<Pull>;
  squashMerge(pull: Pull, merge: SquashMerge): Promise<void>;
  /** Absent where the forge has no code scanning. */
  scanning?: {
    /** Every open alert. It throws where no scan has run, since that is not the same as none found. */
    alerts(branch: string): Promise<Alert[]>;
    dismiss(number: string, reason: string): Promise<void>;
  };
}

type PolicyFinding = Omit<PolicyCheck, "rule">;

/** `met` is undefined where the setting could not be read, and `unread` then says why. */
export function finding(met: boolean | undefined, advice: string, unread?: string): PolicyFinding {
  if (met === undefined) return { status: "unknown", advice: unread };
  return met ? { status: "met" } : { status: "drift", advice };
}

/** Tags that a rule must cover to count as protecting `v*`. */
export const SAMPLE_TAGS = ["v0.1.0", "v27.3.14"];

/** For the patterns that forges put on branch and tag names, where `*` stands for any run of characters. */
export function matchesWildcard(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && name.slice(at).endsWith(last);
}
