import { type Failure, refusal } from "../../failure.ts";
import { commandLine } from "../../text.ts";
import type { TeamState } from "../state.ts";
import { Subject } from "../subjects.ts";

/** A check is hollow if it would pass whatever the project held. The engine finds that out by trying it. */

/** Whether the check has been seen to fail. One that was only cut off has not, if it is known to need longer. */
export function wasSeenToFail(state: TeamState, checkKey: string, needsMs = 0): boolean {
  return state
    .past(Subject.runs(checkKey))
    .some(({ event }) => event.type === "check.tried" && (event.cutOffMs ?? Infinity) > needsMs);
}

export function hollowCheck(command: string, hidesFailure = false): Failure {
  const why = hidesFailure ? "can pass although its programs fail" : "passes in an empty folder, without the project";
  return refusal(
    "hollow-check",
    `This ${why}, so it proves nothing: ${commandLine(command, 200)}`,
    "Give a command that runs the project from the top of its checkout and fails when the work is wrong. Join commands with `&&`, not `;`. Leave out `|| true`, a last `echo` and a pipe such as `| tail`: the engine keeps the output.",
  );
}

/** `folders` are the ways to write the user's checkout and the engine's own. */
export function requireStaysInCheckout(text: string, folders: readonly string[]): void {
  const names = (folder: string): boolean =>
    new RegExp(
      `(?<![\\w./~-])${folder.replace(/[^\w/]/g, "\\$&")}(?![\\w-]|\\.\\w)(?!/(\\.venv|venv|node_modules)/)`,
    ).test(text);
  const named = folders.find(names);
  if (named === undefined) return;
  throw refusal(
    "hollow-check",
    `The command names ${named}, so it would pass without the commit under test, and proves nothing of it.`,
    "Write it with paths from the top of the checkout, which is where the engine runs it.",
  );
}

export function hollowGate(command: string): Failure {
  return refusal(
    "hollow-check",
    `This can pass although its programs fail, so it cannot be a gate: ${commandLine(command, 200)}`,
    'Give a command whose exit code is the result. Join commands with `&&`, not `;`. Leave out `|| true`, a last `&` or `echo`, and a pipe such as `| tail`: the engine keeps the output. In a loop, add `|| exit 1`. For a project with no gate, the CEO runs `teamwork gates none --reason "<why>"`.',
  );
}
