import { unanswerable } from "../failure.ts";
import { readInput } from "../files/read.ts";
import { explainIssue } from "../input.ts";
import { Session } from "../project/session.ts";
import * as f from "./fields.ts";

/** The text as it was given, or standard input for `-`, under the same limits. */
export function textOrInput(given: string): string {
  if (given !== "-") return given;
  const parsed = f.text("").safeParse(readInput("-").replaceAll("\r\n", "\n").trimEnd(), { reportInput: true });
  if (parsed.success) return parsed.data;
  const why = parsed.error.issues.map((issue) => explainIssue(issue, "Standard input")).join("; ");
  throw unanswerable("bad-input", `${why}.`, "Give the text in quotes, or pipe it in.");
}

/** For a command whose first word names who acts only when another word follows it. */
export function actingAs(session: Session, doer: string | undefined): Session {
  return doer === undefined ? session : new Session(session.team, session.caller, { doer });
}
