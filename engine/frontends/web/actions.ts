import { execute, failureOutcome, type Input, type Outcome } from "../../commands/core/execute.ts";
import { refusal } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { oneLine } from "../../text.ts";
import { findCommand } from "../catalog.ts";

/** Runs a command for the page, if its declaration puts it and all of these fields on the board. */
export async function act(name: string, input: Input, caller: Caller): Promise<Outcome> {
  const command = await findCommand(name).catch(() => undefined);
  const fields = command?.onBoard;
  const extra = Object.keys(input).find((key) => !fields?.includes(key));
  if (command && fields && extra === undefined) return execute(command, input, caller);
  const what = oneLine(fields ? `${name} --${extra}` : name, 80);
  return failureOutcome(refusal("not-an-action", `The board does not run \`${what}\`.`, "Run it in a terminal."));
}
