import { execute, failureOutcome, type Input, type Outcome } from "../../commands/core/execute.ts";
import { refusal } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { oneLine } from "../../text.ts";
import { commandsOf } from "../catalog.ts";

/** The commands that the page may give, with their fields. None reads a file, stores a command or overrides a rule. */
const ACTIONS = {
  answer: ["id", "text"],
  "redline close": ["id", "reason"],
  "task add": ["role", "title", "priority", "body", "deps"],
  "task set": ["task", "priority"],
  start: ["agent"],
  stop: ["agent"],
};

export type ActionName = keyof typeof ACTIONS;

export async function act(name: string, input: Input, caller: Caller): Promise<Outcome> {
  const fields = Object.hasOwn(ACTIONS, name) ? ACTIONS[name as ActionName] : undefined;
  const command = (await commandsOf(name.split(" ")[0] ?? "")).find((each) => each.name === name);
  const extra = Object.keys(input).find((key) => !fields?.includes(key));
  if (command && fields && extra === undefined) return execute(command, input, caller);
  const what = oneLine(fields ? `${name} --${extra}` : name, 80);
  return failureOutcome(refusal("not-an-action", `The board does not run \`${what}\`.`, "Run it in a terminal."));
}
