import type { Command } from "../../commands/core/command.ts";
import type { Input } from "../../commands/core/execute.ts";
import { effectOf } from "../../commands/core/signature.ts";
import { refusal } from "../../failure.ts";
import { reaches } from "../../team/access.ts";

/** The general tools, by how much they may do. */
export const LEVELS = ["read", "write", "run"] as const;
export type Level = (typeof LEVELS)[number];

const LEVEL_OF = { reads: "read", records: "write", probes: "run", changes: "run", runs: "run" } as const;

/** With no input, the least that it can need. `input` has been validated, so a choice in capitals is judged as meant. */
export function levelFor(command: Command, input: Input = {}): Level | undefined {
  return reaches(command.access, "mcp") ? LEVEL_OF[effectOf(command, input)] : undefined;
}

export function refuseRuns(name: string): never {
  throw refusal(
    "runs-not-allowed",
    "That would run a program or read a file outside the host's sandbox, and this server was started without --allow-runs.",
    `Run \`teamwork ${name}\` in your shell.`,
  );
}
