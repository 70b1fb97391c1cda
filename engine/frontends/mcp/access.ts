import type { Command } from "../../commands/core/command.ts";
import type { Input } from "../../commands/core/execute.ts";
import { refusal } from "../../failure.ts";
import { isEmbeddable } from "../embedded.ts";

export const ACCESS = ["read", "write", "run"] as const;
export type Access = (typeof ACCESS)[number];

/** The nouns whose writes only add records. Any other counts as running something, as `answer` does to a workflow. */
const RECORDS_ONLY =
  /^(task|brief|criteria|tests|gates|roster|pulse|slot|override|remember|global|forget|handoff|log|sync|send|inbox|ask|escalate|redline|dispute|decision|skill|watch|unwatch|review)( |$)/;

/** They change nothing, but start other programs to find their answer. */
const PROBES = /^(doctor|imaging probe)$/;

/** They set up the machine or serve a terminal, and are the person's to type. */
const NOT_SERVED = /^(install|uninstall|refresh|completions|store .*|join)$/;

/** These name a file, which the server would read from outside the host's sandbox, or move workflows on. */
export const RUN_FIELDS = ["from", "file", "report", "tend", "every"];

/** The least that a command can need. `review` only runs something for a pass, so its input decides. */
export function leastAccess(command: Command): Access | undefined {
  const { name, effect, slow } = command;
  if (!isEmbeddable(command) || NOT_SERVED.test(name)) return undefined;
  if (effect === "reads") return PROBES.test(name) ? "run" : "read";
  return RECORDS_ONLY.test(name) && (effect === "writes" || slow) ? "write" : "run";
}

/** `input` has been validated, so that a choice in capitals is judged as what it means. */
export function accessFor(command: Command, input: Input): Access | undefined {
  const least = leastAccess(command);
  const runs = command.effect === "runs" && command.slow?.(input);
  return least && (runs || RUN_FIELDS.some((key) => input[key])) ? "run" : least;
}

export function refuseRuns(name: string): never {
  throw refusal(
    "runs-not-allowed",
    "That would run a program or read a file outside the host's sandbox, and this server was started without --allow-runs.",
    `Run \`teamwork ${name}\` in your shell.`,
  );
}
