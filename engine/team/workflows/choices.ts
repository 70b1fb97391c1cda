import { oneLine } from "../../text.ts";
import { optionNamed } from "../person/questions.ts";
import type { PersonAnswer } from "../person/state.ts";
import type { HumanOptions } from "./graph.ts";

/** Neither a space nor a comma, or "ship nothing yet" and "ship, but on Monday" would ship. */
const BEFORE_REASON = /:|\s[-–—]\s/g;

/** The choice that an answer makes, and the reason that follows it. */
export function choiceIn(
  { choices = [] }: HumanOptions,
  text: string,
): { choice: string; reason?: string } | undefined {
  const whole = optionNamed(choices, text);
  if (whole !== undefined) return { choice: whole };
  // From the end, since a choice may itself hold a colon.
  for (const { index, 0: mark } of [...text.slice(0, 1000).matchAll(BEFORE_REASON)].reverse()) {
    const choice = optionNamed(choices, text.slice(0, index));
    if (choice !== undefined) return { choice, reason: text.slice(index + mark.length).trim() };
  }
  return undefined;
}

export function objectionTo(options: HumanOptions, answer: PersonAnswer): string | undefined {
  if (options.personOnly && answer.relayed) return "only the person may answer it, not the CEO for them";
  if (!options.choices || choiceIn(options, answer.text)) return undefined;
  return `the answer is one of ${oneLine(options.choices.join(", "), 300)}`;
}
