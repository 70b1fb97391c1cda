import { sha256 } from "../../digest.ts";
import { isSteadyPass, runsUnder } from "../checks/flaky.ts";
import { type CheckRun, hasPassed } from "../checks/run.ts";
import type { Turn } from "../turn.ts";
import { detectsSetup, givenSteps, isWaiting } from "./setup.ts";
import type { Gate } from "./state.ts";

export type GateRun = CheckRun & { cached?: boolean };

export interface GateChoice {
  /** Runs a gate even where it has passed on this tree. */
  fresh?: boolean;
  only?: readonly Gate[];
  /** Takes only an isolated pass, as STOP does. */
  isolated?: boolean;
}

export interface GateStep {
  gate: Gate;
  gateKey: string;
  earlierPass?: GateRun;
}

/** All that decides how a checkout is set up, but for its tree. */
export function setupTerms({ state, settings }: Pick<Turn, "state" | "settings">): unknown[] {
  const { Rebuild, Symlinks } = settings.Worktree;
  return [givenSteps(settings, state.gates), detectsSetup(settings, state.gates), Rebuild, Symlinks];
}

/** A pass holds for its tree, its command, the set-up and the gates before it, whose output it may have used. */
export function gateSteps(
  { state, settings }: Pick<Turn, "state" | "settings">,
  tree: string,
  has: (manifest: string) => boolean,
  { fresh, isolated, only = state.gates.list }: GateChoice,
): GateStep[] {
  const { list } = state.gates;
  const setup = setupTerms({ state, settings });
  const steps = only
    .filter((gate) => !isWaiting(gate, has))
    .map((gate): GateStep => {
      const before = list
        .slice(
          0,
          list.findIndex(({ name }) => name === gate.name),
        )
        .map(({ command }) => command);
      const gateKey = sha256(JSON.stringify([tree, gate.command, setup, before]));
      const runs = fresh ? [] : runsUnder(state, gateKey);
      const last = isSteadyPass(runs) ? runs.findLast((run) => (isolated ? run.isolated : true)) : undefined;
      const earlierPass = last && hasPassed(last) ? { ...last, gate: gate.name, cached: true } : undefined;
      return { gate, gateKey, earlierPass };
    });
  // A gate that builds something is repeated for the sake of a later gate that must run.
  const lastToRun = steps.findLastIndex((step) => !step.earlierPass);
  return steps.map((step, at) =>
    at < lastToRun && step.earlierPass?.produced ? { ...step, earlierPass: undefined } : step,
  );
}
