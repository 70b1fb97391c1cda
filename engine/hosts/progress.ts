import type { HostEvent, LaneReport, Trouble, Usage } from "./host.ts";

export type Verdict = Pick<LaneReport, "ending" | "message" | "retryAt">;

/** A host rides out a brief rate limit by itself. One that lasts is the supervisor's to wait for. */
const MOST_LIMITED_RETRIES = 3;
/** The first refusal may be of a token that has expired, which the host then renews. */
const MOST_LOGIN_RETRIES = 2;
const LONGEST_WAIT_MS = 30_000;

const STATUS = /(?:^|\b(?:status|code|HTTP)\W{0,4})([45]\d\d)\b/i;
const LOGIN =
  /not logged in|\/login\b|(log|sign) in again|\b(no|missing|invalid|incorrect)\b.{0,30}api.?key|api.?key not valid|set an auth method/i;
const LIMIT = /rate.?limit|usage.?limit|too many requests|quota|RESOURCE_EXHAUSTED/i;

function verdictOn({ message, status = Number(STATUS.exec(message)?.[1]), retryAt }: Trouble): Verdict {
  if (status === 401) return { ending: "login-failed", message };
  if (status === 429 || LIMIT.test(message)) return { ending: "rate-limited", message, retryAt };
  return { ending: LOGIN.test(message) ? "login-failed" : "failed", message };
}

export function sum(...amounts: (number | undefined)[]): number | undefined {
  return amounts.reduce((total, amount) => (amount === undefined ? total : (total ?? 0) + amount), undefined);
}

/** What a lane's events add up to. */
export class Progress {
  usage: Usage = {};
  model?: string;
  /** Set once the lane should not be left to go on. */
  hopeless?: Verdict;
  private last?: Verdict;
  private lastRequest?: string;
  /** The trouble that the host is retrying, and how often in a row it has met it. */
  private retrying?: { verdict: Verdict; times: number };

  add(event: HostEvent, now: number): void {
    switch (event.type) {
      case "model":
        this.model = event.model;
        break;
      case "said":
      case "saying":
      case "ran":
        this.retrying = undefined;
        break;
      case "used":
        if (event.request !== undefined && event.request === this.lastRequest) break;
        this.lastRequest = event.request;
        this.count(event, sum);
        break;
      case "totalled":
        // A total can leave out a request that was cut short, so it never lowers what was seen.
        this.count(event, (seen, total) => (total ? Math.max(seen ?? 0, total) : seen));
        break;
      case "retrying":
        this.retry(verdictOn(event), now);
        break;
      case "failed":
        this.last = verdictOn(event);
        break;
      case "finished":
        this.last = { ending: "finished" };
        break;
    }
  }

  /** For a host that ended by itself. `words` are the last that it wrote outside its events. */
  conclude(exit: string | undefined, words: string): Verdict {
    const { last, retrying } = this;
    if (last?.ending === "finished" && exit === undefined) return last;
    const verdict =
      last && last.ending !== "finished"
        ? last
        : verdictOn({ message: words || `The host ended with ${exit ?? "no result"}.` });
    // A last error can be vaguer than the retries that led to it.
    const explained = retrying && ["failed", retrying.verdict.ending].includes(verdict.ending);
    return explained ? { ...retrying.verdict, message: verdict.message } : verdict;
  }

  private count(usage: Usage, merge: (seen?: number, more?: number) => number | undefined): void {
    for (const key of ["inputTokens", "outputTokens", "usd"] as const) {
      const amount = merge(this.usage[key], usage[key]);
      if (amount) this.usage[key] = amount;
    }
  }

  private retry(verdict: Verdict, now: number): void {
    const { ending, retryAt = now } = verdict;
    const times = this.retrying?.verdict.ending === ending ? this.retrying.times + 1 : 1;
    this.retrying = { verdict, times };
    const limited = ending === "rate-limited" && (times >= MOST_LIMITED_RETRIES || retryAt > now + LONGEST_WAIT_MS);
    if (limited || (ending === "login-failed" && times >= MOST_LOGIN_RETRIES)) this.hopeless ??= verdict;
  }
}
