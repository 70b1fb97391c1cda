import { connect } from "node:net";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Command } from "../../commands/core/command.ts";
import type { CommandOutcome, Input, PlainOutcome } from "../../commands/core/execute.ts";
import { filesNamed } from "../../commands/core/signature.ts";
import { cannotAnswer, errorMessage } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import type { Caller } from "../../project/session.ts";
import { readBytes, realPath } from "../../system/files/read.ts";
import { isInside } from "../../system/git/locate.ts";
import type { BoxCall } from "./server.ts";

export interface BoxAnswer extends PlainOutcome {
  warnings: string[];
}

/** A box sees nothing of the team, so its supervisor carries out its commands. */
export async function askSupervisor(
  socket: string,
  command: Command,
  given: Input,
  caller: Caller,
  seconds?: number,
): Promise<CommandOutcome> {
  const { cwd, by, env } = caller;
  const files = filesNamed(command, given).flatMap((name) => {
    const path = name === "-" ? name : resolve(cwd, name);
    const bytes =
      name !== "-" && isInside(env.TEAMWORK_CHECKOUT ?? cwd, realPath(path))
        ? undefined
        : readBytes(path, LIMITS.fromBox);
    return bytes ? [[name, bytes.toString("base64")]] : [];
  });
  const { taskPrefix: _, ...input } = given;
  const call: BoxCall = { command: command.name, input, cwd, by, seconds, files: Object.fromEntries(files) };
  try {
    const answer: BoxAnswer = JSON.parse(
      await text(connect({ path: socket, allowHalfOpen: true }).end(JSON.stringify(call))),
    );
    for (const warning of answer.warnings) caller.warn?.(warning);
    return { ...answer, text: () => answer.text };
  } catch (error) {
    throw cannotAnswer(
      "no-supervisor",
      `The supervisor did not answer: ${errorMessage(error)}`,
      "Run the command again.",
    );
  }
}
