import { join } from "node:path";
import { badInput } from "../../failure.ts";
import type { TeamPaths } from "../../project/paths.ts";
import { readCache } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import { type Caps, DEFAULT_CAPS } from "../../team/lanes/caps.ts";
import type { SandboxMode } from "../../team/sandbox/mode.ts";

/** What a person can say of how a supervisor runs. */
export interface Choices extends Partial<Caps> {
  host?: string;
  laneCommand?: string;
  model?: string;
  sandbox?: SandboxMode;
}

/** `wasBoxed` says that this lane command has been given a box, which only `--sandbox none` takes it out of. */
export type Options = Choices & Caps & { wasBoxed: boolean; runsFollowPlan: boolean };

/** These outlast a run. A cap on spending does, so that carrying on never spends more than the person has said. */
const LASTING = ["host", "laneCommand", "model", "sandbox", "maxUsd", "maxTokens"];

function memoOf(paths: TeamPaths): string {
  return join(paths.supervisor, "Options.json");
}

/**
 * What was given, over what was given last time, over the defaults. Leaving the sandbox is never carried over.
 * They are kept out of the ledger, which a lane can write to, since they name programs to start.
 */
export function resolveOptions(
  paths: TeamPaths | undefined,
  given: Choices,
): { options: Options; remember(paths: TeamPaths, withCaps: boolean): void } {
  const stated: Choices = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  if (stated.laneCommand !== undefined) stated.host ??= "command";
  const { host, laneCommand, model, sandbox, ...earlier } = (paths && readCache<Choices>(memoOf(paths))) ?? {};
  const sameHost = stated.host === undefined || stated.host === host;
  const chosen = { ...earlier, ...(sameHost && { host, laneCommand, model }), ...stated };
  const wasBoxed = sandbox === "on" && chosen.laneCommand === laneCommand;
  const kept = {
    ...chosen,
    sandbox: wasBoxed || chosen.sandbox === "on" || chosen.sandbox === "network" ? "on" : undefined,
  };
  if ((chosen.host === "command") !== (chosen.laneCommand !== undefined)) {
    throw badInput(
      "--host command and --lane-command go together.",
      'Give --host command --lane-command "<program>", or neither.',
    );
  }
  return {
    options: { ...DEFAULT_CAPS, ...chosen, wasBoxed, runsFollowPlan: chosen.maxRuns === undefined },
    remember: (where, withCaps) =>
      replaceFile(memoOf(where), JSON.stringify(kept, [...LASTING, ...(withCaps ? Object.keys(DEFAULT_CAPS) : [])])),
  };
}
