import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../digest.ts";
import type { Session } from "../../project/session.ts";
import { readText } from "../../system/files/read.ts";
import type { Effect } from "../../team/workflows/advance.ts";

/**
 * A command goes on while its driver is suspended, and the driver may die before it records the end. So a shell
 * around the command leaves its exit code in a file, unless the command was told to end.
 */
const SCRIPT = `trap 'exit 143' TERM; "$@"; set -- $?; echo $1 >"$0"; exit $1`;

export function exitFileOf({ team }: Session, { run, slot }: Effect): string {
  return join(team.paths.runtime, "Exits", sha256([run.runId, run.startedAt, run.move, slot].join()).slice(0, 24));
}

export function savedExitCode(file: string): number | undefined {
  const text = readText(file);
  return text ? Number(text) : undefined;
}

/** The words that make a command leave its exit code in `file`. */
export function leavingExitCode(file: string): string[] {
  mkdirSync(dirname(file), { recursive: true });
  return ["/bin/sh", "-c", SCRIPT, file];
}
