import type { Slice } from "../slice.ts";

export type MessageEvent =
  /** Messages are numbered team-wide; those that one record sends share a number. `changes` has the tasks whose requirements it changes. */
  | { type: "message.sent"; message: number; to: string[]; text: string; dueAt?: string; changes?: string[] }
  | { type: "message.read"; instance: string; messages: number[] };

/** Only the numbers of unread messages. Their texts are in the history, `PAGE_SIZE` numbers under each subject. */
interface Inbox {
  unread: number[];
  delayed: { message: number; dueAt: string }[];
}

export const PAGE_SIZE = 16;

export function pageSubject(message: number): string {
  return `messages:${Math.floor(message / PAGE_SIZE)}`;
}

export const messages: Slice<{ last: number; inboxes: Record<string, Inbox> }> = {
  initial: () => ({ last: 0, inboxes: {} }),
  files: (event) => (event.type === "message.sent" ? [pageSubject(event.message)] : undefined),
  on: {
    "message.sent": (state, { message, to, dueAt }) => {
      state.last = message;
      for (const instance of to) {
        const inbox = state.inboxes[instance] ?? { unread: [], delayed: [] };
        state.inboxes[instance] = inbox;
        if (dueAt) inbox.delayed.push({ message, dueAt });
        else inbox.unread.push(message);
      }
    },
    "message.read": ({ inboxes }, { instance, messages }, { at }) => {
      const inbox = inboxes[instance];
      if (!inbox) return;
      const read = new Set(messages);
      inbox.unread = inbox.unread.filter((message) => !read.has(message));
      inbox.delayed = inbox.delayed.filter(({ message, dueAt }) => !read.has(message) || dueAt > at);
    },
  },
};
