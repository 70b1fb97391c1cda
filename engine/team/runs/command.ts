import { unanswerable } from "../../failure.ts";

/** With no quote or bracket after it, the pipe cannot be inside one. */
const LAST_FILTER = /(?<![|\\])\|\s*(head|tail|tee)(?=\s|$)[^|;&\n'"`()]*$/;

/** `yes` ends only by being cut off. */
const MEANT = /pipefail|\byes\b[^|]{0,200}\|\s*head/;

/** A pipeline exits as its last command does, so `npm test | tail` would pass whatever the tests did. */
export function requireCanFail(command: string): void {
  const filter = LAST_FILTER.exec(command.trimEnd())?.[1];
  if (filter === undefined || MEANT.test(command)) return;
  throw unanswerable(
    "exit-hidden",
    `The command ends in a pipe to ${filter}, so it would pass whatever came before.`,
    `Leave out the pipe to ${filter}: the engine keeps the output, and shows its end. To keep a file, use \`> FILE\`.`,
  );
}
