import * as z from "zod/mini";
import { type CommandOutcome, execute, failureOutcome } from "../../commands/core/execute.ts";
import { sha256 } from "../../digest.ts";
import { refusal } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { USER } from "../../team/person/state.ts";
import { oneLine } from "../../text.ts";
import { findCommand } from "../catalog.ts";
import { Recent } from "./recent.ts";

/** `once` is the same where a page sends an action again because no reply came. */
export const actionSchema = z.strictObject({
  command: z.string(),
  input: z.record(z.string(), z.unknown()),
  once: z.optional(z.string().check(z.maxLength(100))),
});

type Action = z.infer<typeof actionSchema>;

const given = new Recent<Promise<CommandOutcome>>(1000);

/** Runs a command for the page, if its declaration puts it and all of these fields on the board. */
async function perform({ command: name, input, once }: Action, caller: Caller): Promise<CommandOutcome> {
  const command = await findCommand(name).catch(() => undefined);
  const fields = command?.onBoard;
  const extra = Object.keys(input).find((key) => !fields?.includes(key));
  if (!command || !fields || extra !== undefined) {
    const what = oneLine(fields ? `${name} --${extra}` : name, 80);
    return failureOutcome(refusal("not-an-action", `The board does not run \`${what}\`.`, "Run it in a terminal."));
  }
  // A key is in the ledger, and so holds even where the server was started again in between.
  const keyed = once && fields.includes("key") ? { key: `board ${once}`, ...input } : input;
  return execute(command, keyed, command.asPerson ? { ...caller, by: USER } : caller);
}

/** An action that is under way or has succeeded is not carried out again: its outcome is given once more. */
export async function act(action: Action, caller: Caller): Promise<CommandOutcome> {
  if (!action.once) return perform(action, caller);
  const key = sha256(JSON.stringify([caller.cwd, caller.team, action]));
  const outcome = await given.get(key, () => perform(action, caller));
  if (outcome.failed) given.forget(key);
  return outcome;
}
