import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";

/** What a run says that it could not check: with `--unverified`, or by the word UNVERIFIED in its note. */
export function unverifiedEvents(task: string, given: readonly string[] = [], note = ""): TeamEvent[] {
  const marked = note.split(/\n|(?<=\.) (?=[A-Z])/).filter((sentence) => sentence.includes("UNVERIFIED"));
  return [...new Set([...given, ...marked])].map((text) => ({ type: "check.skipped", task, text }));
}

/** Each remark on a task, once. */
export function unverifiedIn(state: TeamState, task: string): { by: string; text: string }[] {
  const remarks = state
    .past(task)
    .flatMap(({ by, event }) => (event.type === "check.skipped" ? { by, text: event.text } : []));
  return [...new Map(remarks.map((remark) => [JSON.stringify(remark), remark])).values()];
}
