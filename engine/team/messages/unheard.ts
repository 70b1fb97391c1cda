import { refusal } from "../../failure.ts";
import { lines } from "../../text.ts";
import type { EventOf, RecordedEvent, TeamEvent } from "../events.ts";
import { USER } from "../person/state.ts";
import type { Turn } from "../turn.ts";
import { pageSubject } from "./state.ts";

/** A lane works from the packet that it started with, and some of what comes after must still reach it. */

function cameDuringRun({ state }: Turn, instance: string): RecordedEvent<EventOf<"message.sent">>[] {
  const run = state.lanes.running[instance];
  const numbers = run
    ? (state.messages.inboxes[instance]?.unread ?? []).filter((each) => each > (run.lastMessage ?? 0))
    : [];
  return [...new Set(numbers.map(pageSubject))]
    .flatMap((page) => state.past(page))
    .flatMap(({ event, ...stamp }) =>
      event.type === "message.sent" && numbers.includes(event.message) && event.to.includes(instance)
        ? { event, ...stamp }
        : [],
    );
}

/** What a running lane is shown ahead of each shell command, until it has read what the person has sent. */
export function personNotice(turn: Turn, instance: string): string {
  if (!cameDuringRun(turn, instance).some(({ by }) => by === USER)) return "";
  return `teamwork: The person has sent you a message. Read it before you go on: teamwork inbox ${instance} --ack\n`;
}

/**
 * A self-check or a verdict is refused once after a change to the task, or a word from the person, that the lane has
 * not read. The refusal quotes it, and counts as reading it.
 */
export function unheardMail(turn: Turn, id: string): { failure: Error; events: TeamEvent[] } | undefined {
  const { state, by: instance } = turn;
  const unheard = cameDuringRun(turn, instance).filter(({ by, event }) => by === USER || event.changes?.includes(id));
  if (state.lanes.running[instance]?.task !== id || unheard.length === 0) return undefined;
  const hint = "Act on that, and run this command again.";
  const failure = unheard.some(({ event }) => event.changes)
    ? refusal("requirement-changed", `What is asked of ${id} changed during your run.`, hint)
    : refusal("message-unread", "The person sent you a message during your run.", hint);
  return {
    failure: failure.with({ detail: lines(unheard.map(({ event }) => event.text)) }),
    events: [{ type: "message.read", instance, messages: unheard.map(({ event }) => event.message) }],
  };
}
