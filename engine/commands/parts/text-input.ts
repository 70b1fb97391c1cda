import { badInput } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { readGiven } from "../../project/given-files.ts";
import { type Caller, Session } from "../../project/session.ts";
import { f } from "../core/command.ts";

/** Saved with CRLF and a byte-order mark, a text that is within its limit can be this long. */
const AS_SAVED = { ...LIMITS.text, most: 2 * LIMITS.text.most + 8 };

/** The text in a file, or on standard input for `-`, as it would have been typed. */
export function textIn(caller: Caller, file: string): string {
  return readGiven(caller, file, AS_SAVED).replaceAll("\r\n", "\n").trimEnd();
}

/** Checks a text that was read or put together against the same limits as a typed one. */
export function requireText(text: string, what: string, hint: string): string {
  const issue = f.text("").safeParse(text).error?.issues[0];
  if (issue) throw badInput(`${what}: ${issue.message}.`, hint);
  return text;
}

/** The text as it was given, or standard input for `-`, under the same limits. */
export function textOrInput({ caller }: Session, given: string): string {
  return given === "-"
    ? requireText(textIn(caller, given), "Standard input", "Give the text in quotes, or pipe it in.")
    : given;
}

/** For a command whose first word names who acts only when another word follows it. */
export function actingAs(session: Session, doer: string | undefined): Session {
  return doer === undefined ? session : new Session(session.team, session.caller, { doer });
}
