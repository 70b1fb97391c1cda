import { cannotAnswer } from "../../failure.ts";

/** With no quote or bracket after it, the pipe cannot be inside one. */
const LAST_FILTER = /(?<![|\\])\|\s*(head|tail|tee)(?=\s|$)[^|;&\n'"`()]*$/;

/** `yes` ends only by being cut off. */
const MEANT = /pipefail|\byes\b[^|]{0,200}\|\s*head/;

/** Why the command would pass whatever happened, and what to write in its place. */
function flawIn(command: string): [why: string, hint: string] | undefined {
  if (command.split("\n").every((line) => /^\s*(#|$)/.test(line)))
    return ["is only a comment", "Give a command that fails when the work is wrong."];
  if (/(?<![&\\])&$/.test(command)) return ["ends in &", "Leave out the &: the engine waits for the command."];
  const filter = LAST_FILTER.exec(command)?.[1];
  if (filter === undefined || MEANT.test(command)) return undefined;
  const hint = `Leave out the pipe to ${filter}: the engine keeps the output, and shows its end. To keep a file, use \`> FILE\`.`;
  return [`ends in a pipe to ${filter}`, hint];
}

/** The exit code alone decides, and these slips throw it away: `npm test | tail` passes whatever the tests did. */
export function requireCanFail(command: string): void {
  const flaw = flawIn(command.trimEnd());
  if (flaw) throw cannotAnswer("exit-hidden", `The command ${flaw[0]}, so it would pass whatever happened.`, flaw[1]);
}
