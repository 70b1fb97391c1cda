import { Session } from "../../project/session.ts";
import { requireText, textIn } from "./text-input.ts";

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
