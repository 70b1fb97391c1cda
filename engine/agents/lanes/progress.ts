import type { CacheUse } from "../../team/lanes/resuming.ts";
import type { HostEvent, LaneReport, LaneSpec, ProviderTrouble, Usage } from "../hosts/host.ts";

export type HostEnding = Pick<LaneReport, "ending" | "message" | "retryAt">;

/** A host rides out a brief rate limit by itself. One that lasts is the supervisor's to wait for. */
const MOST_LIMITED_RETRIES = 3;
/** The first refusal may be of a token that has expired, which the host then renews. */
const MOST_LOGIN_RETRIES = 2;
const LONGEST_WAIT_MS = 30_000;
/** A host loses its context when it is ended, so it is left to ride out a short outage. Some would retry for ever. */
const MOST_OUTAGE_RETRIES = 12;

const AMOUNTS = ["inputTokens", "outputTokens", "usd"] as const;

const STATUS = /(?:^|\b(?:status|code|HTTP|API Error)\W{0,4})([45]\d\d)\b/i;
const LOGIN =
  /not logged in|\/login\b|(log|sign) in again|\b(no|missing|invalid|incorrect)\b.{0,30}api.?key|api.?key not valid|set an auth method|token could not be refreshed/i;
/** Google's passing limits also say "check your plan and billing", beside the time to try again. */
const ACCOUNT =
  /credit balance|out of credits|insufficient.(credits|quota|funds|balance)|spend(ing)?.(cap|limit)|billing.(error|hard.limit|is not|not.active|account)|payment required|(account|organization) (is |has been )?(on hold|disabled|deactivated|suspended)|specified (workspace )?API usage limits|^(?![\s\S]*(retry in|RESOURCE_EXHAUSTED|per.?minute))[\s\S]*check your plan and billing/i;
const LIMIT = /rate.?limit|usage.?limit|too many requests|quota|RESOURCE_EXHAUSTED/i;
const OUTAGE =
  /overloaded|at capacity|high demand|(server|connection|network|stream) error|service unavailable|bad gateway|answered nothing|unable to connect|cannot connect|waiting for network|stream disconnected|error sending request|(fetch|routing discovery) failed|socket hang up|request timed out|\bE(CONN(REFUSED|RESET)|NOTFOUND|AI_AGAIN|TIMEDOUT)\b/i;

function endingFor({ message, status = Number(STATUS.exec(message)?.[1]), retryAt }: ProviderTrouble): HostEnding {
  if (status === 402 || ACCOUNT.test(message)) return { ending: "account-refused", message };
  if (status === 401) return { ending: "login-failed", message };
  if (status === 429 || LIMIT.test(message)) return { ending: "rate-limited", message, retryAt };
  if (LOGIN.test(message)) return { ending: "login-failed", message };
  return { ending: status >= 500 || (!status && OUTAGE.test(message)) ? "unavailable" : "failed", message };
}

export function sum(...amounts: (number | undefined)[]): number | undefined {
  return amounts.reduce((total, amount) => (amount === undefined ? total : (total ?? 0) + amount), undefined);
}

/** What a lane's events add up to. */
export class Progress {
  usage: Usage = {};
  model?: string;
  conversation?: string;
  cache: CacheUse = {};
  /** It was to resume a conversation, and its host began another. */
  strayed = false;
  /** Set once the lane should not be left to go on. */
  hopeless?: HostEnding;
  answered = false;
  private last?: HostEnding;
  private lastRequest?: string;
  /** The trouble that the host is retrying, and how often in a row it has met it. */
  private retrying?: { verdict: HostEnding; times: number };

  constructor(private readonly asked: Pick<NonNullable<LaneSpec["conversation"]>, "id" | "carried"> = {}) {}

  add(event: HostEvent, now: number): void {
    switch (event.type) {
      case "model":
        this.model = event.model;
        break;
      case "conversation":
        this.conversation ??= event.id;
        // The model would have only the short packet, and none of the rules.
        this.strayed = this.conversation !== (this.asked.id ?? this.conversation);
        if (this.strayed) this.hopeless ??= { ending: "failed", message: "Its conversation could not be read." };
        break;
      case "cached":
        this.cache.hit ||= event.hit;
        this.cache.forAnHour ||= event.forAnHour;
        break;
      case "said":
      case "saying":
      case "ran":
        this.retrying = undefined;
        this.answered = true;
        break;
      case "used":
        if (event.request !== undefined && event.request === this.lastRequest) break;
        this.lastRequest = event.request;
        this.cache.contextTokens = event.inputTokens || this.cache.contextTokens;
        this.count(event, sum);
        break;
      case "totalled":
        // A total can leave out a request that was cut short, so it never lowers what was seen.
        this.count(this.ownPart(event), (seen, total) => (total ? Math.max(seen ?? 0, total) : seen));
        break;
      case "retrying":
        this.retry(endingFor(event), now);
        break;
      case "failed":
        this.last = endingFor(event);
        break;
      case "finished":
        this.last = { ending: "finished" };
        break;
    }
  }

  /** What the host is waiting out, where that is its provider's doing. */
  get providersTrouble(): HostEnding | undefined {
    return this.retrying?.verdict.ending === "failed" ? undefined : this.retrying?.verdict;
  }

  /** For a host that ended by itself. `words` are the last that it wrote outside its events. */
  conclude(exit: string | undefined, words: string): HostEnding {
    const { last, retrying } = this;
    if (last?.ending === "finished" && exit === undefined) return last;
    const verdict =
      last && last.ending !== "finished"
        ? last
        : endingFor({ message: words || `The host ended with ${exit ?? "no result"}.` });
    // A last error can be vaguer than the retries that led to it.
    const explained = retrying && ["failed", retrying.verdict.ending].includes(verdict.ending);
    return explained ? { ...retrying.verdict, message: verdict.message } : verdict;
  }

  /** A total that is less than what was carried over cannot include it. */
  private ownPart(total: Usage): Usage {
    const own: Usage = {};
    for (const key of AMOUNTS) {
      const [amount = 0, carried = 0] = [total[key], this.asked.carried?.[key]];
      own[key] = amount < carried ? amount : amount - carried;
    }
    return own;
  }

  private count(usage: Usage, merge: (seen?: number, more?: number) => number | undefined): void {
    for (const key of AMOUNTS) {
      const amount = merge(this.usage[key], usage[key]);
      if (amount) this.usage[key] = amount;
    }
  }

  private retry(verdict: HostEnding, now: number): void {
    const { ending, retryAt = now } = verdict;
    const times = this.retrying?.verdict.ending === ending ? this.retrying.times + 1 : 1;
    this.retrying = { verdict, times };
    const limited = ending === "rate-limited" && (times >= MOST_LIMITED_RETRIES || retryAt > now + LONGEST_WAIT_MS);
    const most = { "account-refused": 1, "login-failed": MOST_LOGIN_RETRIES, unavailable: MOST_OUTAGE_RETRIES };
    if (limited || times >= (Reflect.get(most, ending) ?? Infinity)) this.hopeless ??= verdict;
  }
}
