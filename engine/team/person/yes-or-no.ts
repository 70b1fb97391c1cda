import { cannotAnswer } from "../../failure.ts";
import { confirmCommand } from "./open-questions.ts";

/** Any word but "yes" must be a clause of its own: "OK button is missing" and "y-axis is wrong" are no approval. */
const YES =
  /^(yes\b(?!\?)|(y|ok|okay|true|lgtm|pass(ed|es)?|(approve|verifie)d?|(confirm|accept)(ed)?|looks (good|right|fine)( to me)?)($|[.,;!](\s|$)| [-–—] ))/i;
/** "Yes, but..." asks for a change. */
const APPROVAL =
  /^(yes|y|ok|okay|lgtm|approved?|go( ahead)?|looks good( to me)?)([,.!]? (please|thanks|go( ahead)?))?[.!]*$/i;
const NO = /^(n|no|not|nope|false|fail(ed|s)?|reject(ed)?)\b/i;

export function isYes(id: string, text: string): boolean {
  if (YES.test(text.trim())) return true;
  if (NO.test(text.trim())) return false;
  throw cannotAnswer("yes-or-no", `The answer to ${id} must start with yes or no.`, `Run \`${confirmCommand(id)}\`.`);
}

export function isPlainYes(text: string): boolean {
  return APPROVAL.test(text.trim());
}

/** What follows the no. */
export function reasonOfNo(text: string): string {
  return text.trim().replace(/^(no|n|nope)($|\s*[.,;:!–—-]+\s*)/i, "");
}
