import type { TeamEvent } from "../events.ts";
import { unreadOf } from "../messages/inbox.ts";
import { pageSubject } from "../messages/state.ts";
import { USER } from "../person/state.ts";
import { isOnRoster, managerOf } from "../roster/names.ts";
import type { Turn } from "../turn.ts";

interface UnreadMessage {
  number: number;
  dueAt?: string;
  from: string;
  to: string[];
  text: string;
}

/** A message to more than this many is an announcement, which can wait for a run that is due anyway. */
const MOST_CONCERNED = 3;

/** Older ones wait in the inbox: a lane that nothing wakes must not make every tick slower. */
const MOST_NEW = 200;

/** The unread messages that have arrived since the instance's last run began, oldest first. */
export function newMail({ state, now }: Turn, instance: string): UnreadMessage[] {
  const { unread = [], delayed = [] } = state.messages.inboxes[instance] ?? {};
  const { message: last = 0, at = "" } = state.lanes.heard[instance] ?? {};
  const isNew = (number: number, dueAt?: string): boolean =>
    dueAt === undefined ? number > last : (number > last || dueAt > at) && Date.parse(dueAt) <= now;
  const numbers = new Set([
    ...unread.slice(-MOST_NEW).filter((number) => isNew(number)),
    ...delayed.flatMap(({ message, dueAt }) => (isNew(message, dueAt) ? message : [])),
  ]);
  return [...new Set([...numbers].sort((a, b) => a - b).map(pageSubject))]
    .flatMap((page) => state.past(page))
    .flatMap(({ event, by }) =>
      event.type === "message.sent" &&
      numbers.has(event.message) &&
      event.to.includes(instance) &&
      isNew(event.message, event.dueAt)
        ? { number: event.message, dueAt: event.dueAt, from: by, to: event.to, text: event.text }
        : [],
    );
}

const MOST_SHOWN = 10;
export const MOST_SHOWN_CHARS = 4000;

/** The messages in the packet of the instance's run: the latest that were new as it began, or that are new now. */
export function mailShown(turn: Turn, instance: string): UnreadMessage[] {
  const run = turn.state.lanes.running[instance];
  const hadCome = ({ number, dueAt = "" }: UnreadMessage): boolean =>
    !run || (number <= (run.lastMessage ?? 0) && dueAt <= run.at);
  return newMail(turn, instance).filter(hadCome).slice(-MOST_SHOWN);
}

function shownInFull(turn: Turn, instance: string): number[] {
  return mailShown(turn, instance).flatMap(({ number, text }) => (text.length <= MOST_SHOWN_CHARS ? number : []));
}

/** How many unread messages the instance has that its packet did not show in full. */
export function unseenMail(turn: Turn, instance: string): number {
  return Math.max(0, unreadOf(turn.state, instance, turn.now, 1).total - shownInFull(turn, instance).length);
}

/** As a run ends, what its packet showed in full has been read. */
export function decideMailShown(turn: Turn, instance: string): TeamEvent[] {
  const messages = shownInFull(turn, instance);
  return messages.length === 0 ? [] : [{ type: "message.read", instance, messages }];
}

/**
 * Whether a message is reason enough to start an agent: one from the person, a schedule, or someone under it.
 * One from a manager or a peer is not, so two agents cannot keep starting each other.
 */
export function hasUrgentMail(turn: Turn, instance: string): boolean {
  const { roster } = turn.state;
  return newMail(turn, instance).some(({ from, to, text }) => {
    // `loop` itself says what follows from the person's word on a criterion.
    if (from === USER) return instance === "ceo" && !text.startsWith("The person's answer to AC-");
    if (instance === "ceo") return from !== instance && to.length <= MOST_CONCERNED;
    const isAgent = isOnRoster(roster, from) || roster.retired.includes(from);
    return to.length === 1 && (!isAgent || managerOf(roster, from) === instance);
  });
}

/** When the next message that was sent with a delay arrives. */
export function nextDelivery({ state, now }: Turn): number {
  const times = Object.values(state.messages.inboxes).flatMap(({ delayed }) =>
    delayed.map(({ dueAt }) => Date.parse(dueAt)),
  );
  return times.reduce((first, time) => (time > now ? Math.min(first, time) : first), Infinity);
}
