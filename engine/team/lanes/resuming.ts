import type { Turn } from "../turn.ts";
import type { LaneStart } from "./state.ts";

/**
 * Whether rework goes back to its author's conversation. That is cheaper than a new one only while the provider still
 * has the conversation in its cache, and while it is not so long that carrying it costs more than reading the work again.
 */

/** What a run's host reported of its provider's cache. */
export interface CacheUse {
  /** Some input was read from it. A provider, a gateway or a setting may leave a run with none. */
  hit?: boolean;
  /** Anthropic was paid to keep it for an hour, as on a subscription. */
  forAnHour?: boolean;
  /** The size of the last request. */
  contextTokens?: number;
  /** The model that answered, where the run asked for an alias or for none. */
  model?: string;
}

/** The conversation that a run on a task left. */
export interface Resumable {
  start: LaneStart;
  /** When its host ended. */
  at: number;
  cache: CacheUse;
}

/** Prices are multiples of the model's price for plain input. */
interface CacheTerms {
  minutes: number;
  write: number;
}

const READ = 0.1;
/** A cache's time runs from the start of the last request, and the next host takes a while to make its first. */
const MARGIN_MS = 30_000;

/** Estimates: the requests that rework takes; and what a new conversation adds to them, and reads, to find its way. */
const REWORK_REQUESTS = 10;
const FINDING_REQUESTS = 5;
const FINDING_TOKENS = 50_000;

function termsOf({ model = "", forAnHour }: CacheUse): CacheTerms {
  if (forAnHour) return { minutes: 60, write: 2 };
  if (/claude|sonnet|opus|haiku/i.test(model)) return { minutes: 5, write: 1.25 };
  const gpt = Number(/\bgpt-(\d+(?:\.\d)?)/i.exec(model)?.[1]);
  if (gpt >= 5.5) return { minutes: 30, write: gpt >= 5.6 ? 1.25 : 1 };
  // Earlier GPT models keep it for 5 to 10 minutes. Google and the rest promise no time.
  return { minutes: 5, write: 1 };
}

function isCheaper(cache: CacheUse): boolean {
  const resumed = (cache.contextTokens ?? Infinity) * READ * REWORK_REQUESTS;
  const fresh = FINDING_TOKENS * (termsOf(cache).write + READ * (REWORK_REQUESTS + FINDING_REQUESTS));
  return cache.hit === true && resumed < fresh;
}

/** Whether a conversation could still be of use. Once it cannot, it never can again. */
export function isWorthKeeping({ state, now }: Turn, { start, at, cache }: Resumable): boolean {
  const isWarm = now < at + termsOf(cache).minutes * 60_000 - MARGIN_MS;
  return start.work === "work" && state.tasks.get(start.task ?? "") !== undefined && isWarm && isCheaper(cache);
}

/** Whether the run `next`, which is on record already, goes on with a conversation. */
export function mayResume(turn: Turn, kept: Resumable, next: LaneStart): boolean {
  const { start } = kept;
  const isSame = (["work", "task", "instance", "host", "model", "machine"] as const).every(
    (key) => start[key] === next[key],
  );
  if (!isSame || !isWorthKeeping(turn, kept)) return false;
  const history = turn.state.past(start.task ?? "").map(({ event }) => event);
  const since = history.slice(
    history.findLastIndex((event) => event.type === "lane.started" && event.laneRun === start.laneRun),
  );
  const [own, ...later] = since.filter((event) => event.type === "lane.ended").filter(({ work }) => work === "work");
  const delivered = own?.laneRun === start.laneRun && own.ending === "finished" && own.yield === "delivered";
  const cameBack = since.some((event) => event.type === "task.returned" && event.cause !== "selfcheck");
  // The conversation knows nothing of what another has done in the worktree.
  const changedHands = since.some((event) => event.type === "task.claimed" && event.lane !== start.instance);
  return delivered && later.length === 0 && cameBack && !changedHands;
}
