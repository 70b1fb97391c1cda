import { refusal } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import { PAGE_SIZE, pageSubject } from "./state.ts";

export interface Message {
  number: number;
  from: string;
  at: string;
  text: string;
  dueAt?: string;
}

interface Unread {
  /** How many are due and unread; `messages` holds the oldest of them. */
  total: number;
  messages: Message[];
  /** How many are not due yet, and when the first will be. */
  delayed: number;
  nextDueAt?: string;
}

const MOST_MESSAGES = 50;
const MOST_PAGE_CHARS = 16_000;

function onPage(state: TeamState, page: string, instance: string): Message[] {
  return state.past(page).flatMap(({ event, by, at }) => {
    if (event.type !== "message.sent" || !event.to.includes(instance)) return [];
    return { number: event.message, from: by, at, text: event.text, dueAt: event.dueAt };
  });
}

/** The messages under each number in turn. A page of the history is read only once it is reached. */
export function* messagesNumbered(state: TeamState, instance: string, numbers: Iterable<number>): Generator<Message[]> {
  let page = { subject: "", messages: [] as Message[] };
  let previous = 0;
  for (const number of numbers) {
    if (number === previous) continue;
    previous = number;
    const subject = pageSubject(number);
    if (subject !== page.subject) page = { subject, messages: onPage(state, subject, instance) };
    yield page.messages.filter((message) => message.number === number);
  }
}

function isDue({ dueAt }: { dueAt?: string }, now: number): boolean {
  return dueAt === undefined || Date.parse(dueAt) <= now;
}

/** Without a `limit`, a page that is short in both messages and text; 0 gives all. No message is ever cut. */
export function unreadOf(state: TeamState, instance: string, now: number, limit?: number): Unread {
  const { unread = [], delayed = [] } = state.messages.inboxes[instance] ?? {};
  const due = delayed.filter((each) => isDue(each, now));
  const later = delayed.filter((each) => !isDue(each, now)).map(({ dueAt }) => dueAt);
  const numbers =
    due.length === 0 ? unread : Uint32Array.from([...unread, ...due.map(({ message }) => message)]).sort();
  // Messages that share a number can fall due, and so be read, at different times.
  const arrived = new Set(due.map(({ message, dueAt }) => `${message} ${dueAt}`));
  const undelayed = due.length === 0 ? undefined : new Set(unread);
  const isUnread = ({ number, dueAt }: Message): boolean =>
    dueAt === undefined ? !undelayed || undelayed.has(number) : arrived.has(`${number} ${dueAt}`);
  const messages: Message[] = [];
  let chars = 0;
  for (const group of messagesNumbered(state, instance, numbers)) {
    for (const message of group.filter(isUnread)) {
      messages.push(message);
      chars += message.text.length;
    }
    if (limit === 0) continue;
    if (messages.length >= (limit ?? MOST_MESSAGES) || (limit === undefined && chars >= MOST_PAGE_CHARS)) break;
  }
  return { total: numbers.length, messages, delayed: later.length, nextDueAt: later.sort()[0] };
}

/** The latest messages that are due, read or not, oldest first; 0 gives all. */
export function receivedBy(state: TeamState, instance: string, now: number, limit = MOST_MESSAGES): Message[] {
  const latest: Message[] = [];
  const most = limit || Infinity;
  for (let page = Math.floor(state.messages.last / PAGE_SIZE); page >= 0 && latest.length < most; page--) {
    const messages = onPage(state, pageSubject(page * PAGE_SIZE), instance);
    latest.push(...messages.filter((each) => isDue(each, now)).reverse());
  }
  return latest.slice(0, most).reverse();
}

/** `to` holds instance names. Any that is not on the roster is left out, and with nobody left nothing is sent. */
export function decideSend({ state }: Turn, to: readonly string[], text: string, dueAt?: number | string): TeamEvent[] {
  const present = state.roster.instances.map(({ name }) => name).filter((name) => to.includes(name));
  if (present.length === 0) return [];
  const due = dueAt === undefined ? undefined : new Date(dueAt).toISOString();
  return [{ type: "message.sent", message: state.messages.last + 1, to: present, text, dueAt: due }];
}

/** Tells those concerned, other than whoever acts. */
export function decideTell(turn: Turn, to: readonly (string | undefined)[], text: string): TeamEvent[] {
  const others = to.flatMap((name) => (name === undefined || name === turn.by ? [] : name));
  return decideSend(turn, others, text);
}

/** Marks as read exactly the page that it returns. */
export function decideRead(turn: Turn, instance: string, limit?: number): Unread & { events: TeamEvent[] } {
  if (turn.by !== instance) {
    const hint = `Run \`teamwork inbox ${instance}\` to look without marking.`;
    throw refusal("not-your-inbox", `Only ${instance} may mark its messages as read.`, hint);
  }
  const unread = unreadOf(turn.state, instance, turn.now, limit);
  const messages = [...new Set(unread.messages.map(({ number }) => number))];
  return { ...unread, events: messages.length === 0 ? [] : [{ type: "message.read", instance, messages }] };
}
