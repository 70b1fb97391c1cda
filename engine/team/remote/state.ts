import type { Slice } from "../slice.ts";

/** `manual`: it must pass, and does not start until a person starts it. */
export type JobResult = "passed" | "failed" | "pending" | "manual" | "skipped";

export interface CiJob {
  name: string;
  result: JobResult;
  url?: string;
}

/** `none`: the forge has no job that ran for the commit, which is not a pass. */
export type CiResult = "green" | "red" | "pending" | "manual" | "none";

export const POLICY = [
  "protected-base",
  "no-force-push",
  "no-deletion",
  "required-checks",
  "approval",
  "squash-only",
  "protected-tags",
] as const;
export type PolicyRule = (typeof POLICY)[number];

export interface PolicyCheck {
  rule: PolicyRule;
  status: "met" | "drift" | "unknown";
  /** How to meet the rule, or why it could not be read. */
  advice?: string;
}

export interface Alert {
  /** Its source and a hyphen come first: `host-12`, `secret-1f0c…`, or a scanner's name. */
  id: string;
  rule: string;
  severity: string;
  message: string;
  path?: string;
  line?: number;
  url?: string;
  /** The project has told its scanner to set it aside. */
  suppressed?: true;
}

/** The two sources of alerts that are not a configured scanner. */
export const FORGE = "host";
export const SECRET = "secret";

export interface Pull {
  number: number;
  url: string;
}

export type RemoteEvent =
  | { type: "base.shipped"; remote: string; commit: string; fingerprint: string; from?: string; runs: string[] }
  | { type: "tag.shipped"; remote: string; ref: string; commit: string }
  | { type: "ci.read"; commit: string; fingerprint: string; result: CiResult; jobs: CiJob[] }
  | { type: "remote.checked"; host: string; checks: PolicyCheck[] }
  | { type: "protection.seen"; protected: boolean }
  | { type: "pr.pushed"; task: string; branch: string; commit: string }
  | { type: "pr.retired"; task: string }
  | ({ type: "pr.hosted"; task: string } & Pull)
  /** How a source's blocking alerts on the base differ from its last reading. `fingerprint` names what was read. */
  | { type: "alerts.read"; source: string; fingerprint?: string; opened: Alert[]; closed: string[] }
  /** Alerts that are not on the base, such as a secret in an old commit. They are recorded so that they can be dismissed. */
  | { type: "alerts.met"; alerts: Alert[] }
  /** Blocking findings that the base was first seen to suppress. */
  | { type: "alerts.suppressed"; source: string; alerts: Alert[] }
  | { type: "alert.dismissed"; alert: string; reason: string };

interface RemoteState {
  shipped?: { commit: string; fingerprint: string };
  ci?: { commit: string; fingerprint: string; result: CiResult; jobs: CiJob[] };
  policy?: PolicyCheck[];
  protected?: boolean;
  /** What was last pushed for each task, until the remote's base holds its work. */
  branches: Record<string, { branch: string; commit: string }>;
}

export const shipping: Slice<RemoteState> = {
  initial: () => ({ branches: {} }),
  on: {
    "pr.pushed": ({ branches }, { task, branch, commit }) => Object.assign(branches, { [task]: { branch, commit } }),
    "pr.retired": ({ branches }, { task }) => delete branches[task],
    "base.shipped": (state, { commit, fingerprint }) => Object.assign(state, { shipped: { commit, fingerprint } }),
    "ci.read": (state, { type: _, ...ci }) => Object.assign(state, { ci }),
    "remote.checked": (state, { checks }) => Object.assign(state, { policy: checks }),
    "protection.seen": (state, event) => Object.assign(state, { protected: event.protected }),
  },
};

interface Alerts {
  open: Record<string, Alert>;
  /** What each source last read. */
  read: Record<string, string>;
}

export const alertSubject = (id: string): string => `alert:${id}`;

export const alerts: Slice<Alerts> = {
  initial: () => ({ open: {}, read: {} }),
  files: (event) => {
    if (event.type === "alerts.met" || event.type === "alerts.suppressed")
      return event.alerts.map(({ id }) => alertSubject(id));
    return event.type === "alert.dismissed" ? [alertSubject(event.alert)] : undefined;
  },
  on: {
    "alerts.read": ({ open, read }, { source, fingerprint = "", opened, closed }) => {
      read[source] = fingerprint;
      for (const id of closed) delete open[id];
      for (const alert of opened) open[alert.id] = alert;
    },
    "alert.dismissed": ({ open }, { alert }) => delete open[alert],
  },
};
