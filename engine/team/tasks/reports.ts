import { indent, lines, oneLine } from "../../text.ts";
import type { TeamState } from "../state.ts";
import { lastSubmitted, replayTask } from "./lookup.ts";

/** A report is on the ledger, so that it reaches a lane in a sandbox, another machine and the person alike. */

export const MOST_REPORT_CHARS = 20_000;

export function cutReport(text: string): string {
  return text.length > MOST_REPORT_CHARS ? `${text.slice(0, MOST_REPORT_CHARS)}\n[its kept file has the rest]` : text;
}

/** The text of what was last submitted for a task in place of a commit. */
export function reportOfTask(state: TeamState, id: string): string | undefined {
  return lastSubmitted(state, id)?.text;
}

/** Marked off line by line, since a report is its author's words and not those of the text around it. */
export function quotedReport(state: TeamState, id: string): string | undefined {
  const text = reportOfTask(state, id);
  const title = oneLine(replayTask(state, id)?.title ?? "", 100);
  return text && lines(`The report of ${id} (${title}):`, indent(text, "  | "));
}
